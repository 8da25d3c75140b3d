#include "configs/examples.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "configs/document/diagnostic.hpp"
#include "configs/document/yaml_node.hpp"

namespace collsim {

/// Paths and contents; cmake/embed.cmake writes the definition.
// NOLINTNEXTLINE(readability-redundant-declaration)
std::span<const std::pair<std::string_view, std::string_view>> example_files();

namespace {

std::string opening_sentence(std::string_view text) {
  std::string comment;
  for (const auto line : split_at(text, '\n')) {
    if (!line.starts_with('#')) break;
    comment.append(trimmed(line.substr(1))) += ' ';
  }
  return comment.substr(0, std::min(comment.find(". "), comment.find(": ")));
}

bool has_value(const YamlNode& node, std::string_view value) {
  return node.text == value ||
         std::ranges::any_of(node.items, [&](auto& item) { return has_value(*item, value); }) ||
         std::ranges::any_of(node.entries,
                             [&](auto& entry) { return has_value(*entry.value, value); });
}

}  // namespace

std::vector<Example> examples() {
  std::vector<ExampleFile> files;
  for (const auto& [path, text] : example_files()) {
    files.push_back({path.substr(path.find('/') + 1), text});
  }
  std::vector<Example> all;
  for (const auto& [name, text] : files) {
    if (!name.ends_with(".yaml")) continue;
    Example example{name.substr(0, name.rfind('.')), opening_sentence(text), text};
    const auto tree = parse_yaml(text, {});
    std::ranges::copy_if(files, std::back_inserter(example.companions),
                         [&](const ExampleFile& other) { return has_value(*tree, other.name); });
    all.push_back(std::move(example));
  }
  std::ranges::sort(all, {}, &Example::name);
  return all;
}

}  // namespace collsim
