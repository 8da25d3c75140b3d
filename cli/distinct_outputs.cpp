#include "cli/distinct_outputs.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "reports/output_file.hpp"

namespace collsim {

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
