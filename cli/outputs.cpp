#include "cli/outputs.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <utility>

namespace collsim {

std::optional<OutputFile> open_output(const Arguments& arguments, const Flag& flag,
                                      std::vector<std::filesystem::path> inputs) {
  const auto field = arguments.find(flag);
  if (!field) return std::nullopt;
  inputs.insert(inputs.end(), arguments.operands.begin(), arguments.operands.end());
  const std::filesystem::path path = field->tree()->text;
  return refusing_bad_paths(field->where(), [&] { return OutputFile{path, inputs}; });
}

std::optional<OutputFile> open_output(const Arguments& arguments, const Flag& flag,
                                      const Document& document,
                                      std::vector<std::filesystem::path> inputs) {
  inputs.insert(inputs.end(), document.files().begin(), document.files().end());
  return open_output(arguments, flag, std::move(inputs));
}

void check_outputs_differ(const Command& command, const Arguments& arguments) {
  std::map<std::filesystem::path, std::string_view> writers;
  for (const Flag& flag : command.flags) {
    if (!flag.value.starts_with("OUT.") && flag.name != "--output") continue;
    const auto field = arguments.find(flag);
    const auto file = field ? file_replaced_by(field->tree()->text) : std::nullopt;
    if (!file) continue;
    const auto [writer, is_first] = writers.emplace(*file, flag.name);
    if (!is_first) {
      field->refuse(fmt::format("{} writes the same file", writer->second), "choose another path");
    }
  }
}

}  // namespace collsim
