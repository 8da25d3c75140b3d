#include "api/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "api/experiment.hpp"
#include "sim/runtime/scenario.hpp"

namespace collsim {
namespace {

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 ||
           std::string_view{"_./=:,+-"}.find(char(byte)) != std::string::npos;
  };
  if (std::ranges::all_of(word, is_plain)) return std::string{word};
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string{letter};
  return quoted + '\'';
}

std::string command_again(const std::vector<std::string>& words, const Bindings& flags) {
  std::string text = "collsim";
  for (const std::string& word : words) text += ' ' + shell_word(word);
  for (const Binding& binding : flags) {
    const option::Text value = binding.written();
    if (!value || binding.flag.name == report_flag.name || binding.flag.name == "--threads")
      continue;
    text += fmt::format(" {}{}", binding.flag.name, value->empty() ? "" : ' ' + shell_word(*value));
  }
  return text + " --report report.html";
}

}  // namespace

Outputs::Outputs(InputFiles inputs, const Experiment* scenario)
    : inputs_{std::move(inputs)}, scenario_{scenario} {
  if (scenario != nullptr) inputs_.add(scenario->contents().document.files());
}

std::optional<OutputFile> Outputs::open(const Flag& flag, const option::Path& path) {
  const auto field = field_of(flag, path);
  if (!field) return std::nullopt;
  inputs_.add_output(*field);
  if (const auto file = file_replaced_by(*path)) {
    const auto [writer, is_first] = writers_.emplace(*file, flag.name);
    if (!is_first)
      field->refuse(fmt::format("{} writes the same file", writer->second), "choose another path");
  }
  return refusing_bad_paths(field->where(), [&] { return OutputFile{*path}; });
}

std::optional<ReportFile> Outputs::open_report(const option::Path& path,
                                               const std::vector<std::string>& words,
                                               const Bindings& flags) {
  auto file = open(report_flag, path);
  if (!file) return std::nullopt;
  ReportFile report{std::move(*file),
                    {command_again(words, flags), {}, std::to_string(Scenario{}.seed)}};
  if (scenario_ == nullptr) return report;
  const Document& document = scenario_->contents().document;
  report.provenance.scenario = document.yaml_in(folder_of(path));
  if (const auto seed = descendant(document.root(), "seed")) report.provenance.seed = seed->text;
  return report;
}

}  // namespace collsim
