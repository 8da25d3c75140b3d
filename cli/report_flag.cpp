#include "cli/report_flag.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

#include "cli/common_flags.hpp"
#include "cli/outputs.hpp"
#include "configs/document/yaml_writer.hpp"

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

/// The command for the scenario that the page holds, whose keys are set already.
std::string command_again(std::string_view command, const Arguments& arguments) {
  std::string text = fmt::format("collsim {} scenario.yaml", command);
  for (std::size_t index = 1; index < arguments.operands.size(); ++index) {
    text += ' ' + shell_word(arguments.operands[index]);
  }
  const bool pins_swept_keys = command == "sweep" || command == "plan";
  for (const auto& [flag, values] : arguments.flags) {
    if (flag == report_flag.name || flag == threads_flag.name) continue;
    if (flag == set_flag.name && !pins_swept_keys) continue;
    if (values.empty()) text += ' ' + flag;
    for (const auto& value : values) text += fmt::format(" {} {}", flag, shell_word(value));
  }
  return text + " --report report.html";
}

}  // namespace

std::optional<ReportFile> open_report(std::string_view command, const Arguments& arguments,
                                      const Document& document,
                                      std::vector<std::filesystem::path> inputs) {
  auto file = open_output(arguments, report_flag, document, std::move(inputs));
  if (!file) return std::nullopt;
  const auto seed = descendant(document.root(), "seed");
  return ReportFile{std::move(*file),
                    {.command = command_again(command, arguments),
                     .scenario = to_yaml(document.root()),
                     .seed = seed ? seed->text : std::to_string(Scenario{}.seed)}};
}

}  // namespace collsim
