#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "tests/generated/generators.hpp"

namespace collsim {
namespace {

std::string markdown_table(std::string_view name) {
  const auto tables = all_key_tables();
  const auto table = std::ranges::find(tables, name, &KeyTable::name);
  if (table == tables.end())
    throw std::invalid_argument{fmt::format("no keys are called {}", name)};
  const auto& keys = (*table)->keys();
  const bool has_defaults = !std::ranges::all_of(keys, &std::string_view::empty, &Key::fallback);
  std::string text =
      has_defaults ? "| Key | Default | Value |\n|---|---|---|\n" : "| Key | Value |\n|---|---|\n";
  for (const Key& key : keys) {
    std::string value{key.help};
    if (const Words names = names_of(key.type); !names.empty())
      value += fmt::format("{}`{}`", value.empty() ? "" : ": ", fmt::join(names, "`, `"));
    text += fmt::format("| `{}` | {}{} |\n", key.name,
                        has_defaults ? fmt::format("{} | ", key.fallback) : "", value);
  }
  return text;
}

}  // namespace

std::string with_key_tables(const std::string& page) {
  constexpr std::string_view marker = "<!-- keys: ";
  std::string fresh;
  bool is_in_table = false;
  for (const std::string_view line : split_at(page, '\n')) {
    if (is_in_table && line.starts_with('|')) continue;
    fresh.append(line) += '\n';
    is_in_table = line.starts_with(marker);
    if (is_in_table) fresh += markdown_table(split_at(line.substr(marker.size()), ' ').front());
  }
  fresh.pop_back();
  return fresh;
}

}  // namespace collsim
