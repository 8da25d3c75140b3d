#include "configs/readers/presets.hpp"

#include <fmt/core.h>

#include <span>
#include <utility>

#include "configs/document/yaml_parser.hpp"

namespace collsim {

/// Paths and contents; cmake/embed.cmake writes the definition.
// NOLINTNEXTLINE(readability-redundant-declaration)
std::span<const std::pair<std::string_view, std::string_view>> preset_files();

namespace {

struct Preset {
  std::string name;
  YamlTree keys;
};

Preset find_preset(std::string_view folder, const Field& name) {
  Words names;
  Words texts;
  for (auto [path, text] : preset_files()) {
    if (!path.starts_with(folder)) continue;
    path.remove_prefix(folder.size());
    names.push_back(path.substr(0, path.rfind('.')));
    texts.push_back(text);
  }
  const auto position = read_position(name, names);
  const auto origin = Location::whole(fmt::format("preset {}", names[position])).origin;
  return {std::string{names[position]}, parse_yaml(texts[position], {origin, 1, 1})};
}

}  // namespace

YamlTree gpu_preset(const Field& name) {
  const auto preset = find_preset("presets/gpus/", name);
  YamlNode keys = *preset.keys;
  keys.put({"gpu", name.where(), scalar_tree(preset.name, name.where())});
  return as_tree(std::move(keys));
}

YamlTree node_preset(const Field& name) { return find_preset("presets/nodes/", name).keys; }

}  // namespace collsim
