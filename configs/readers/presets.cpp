#include "configs/readers/presets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "configs/document/yaml_node.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {

/// Paths and contents; cmake/embed.cmake writes the definition.
// NOLINTNEXTLINE(readability-redundant-declaration)
std::span<const std::pair<std::string_view, std::string_view>> preset_files();

namespace {

/// With what it leaves out taken from the preset that it is `like`.
YamlTree inherited(std::string_view folder, const Field& name) {
  YamlNode keys = *find_preset(folder, name).keys;
  const YamlEntry* like = keys.find("like");
  if (like == nullptr) return as_tree(std::move(keys));
  const YamlTree base = inherited(folder, {"like", like->value, like->where});
  keys.entries.erase(keys.entries.begin() + (like - keys.entries.data()));
  return overlaid(base, as_tree(std::move(keys)));
}

ErrorRange error_range_in(const YamlTree& preset, std::string_view key) {
  const auto ends = Field{std::string{key}, descendant(preset, key), {}}.items();
  return {read_float(ends.at(0)), read_float(ends.at(1))};
}

}  // namespace

YamlTree lone_preset(const char* name) {
  return find_preset("", {"preset", scalar_tree(name, {}), {}}).keys;
}

Words preset_names(std::string_view folder) {
  const std::string prefix = fmt::format("presets/{}", folder);
  Words names;
  for (const auto& [path, text] : preset_files()) {
    if (path.starts_with(prefix))
      names.push_back(path.substr(prefix.size(), path.rfind('.') - prefix.size()));
  }
  return names;
}

Preset find_preset(std::string_view folder, const Field& name) {
  const Words names = preset_names(folder);
  const auto position = read_position(name, names);
  const auto origin = Location::whole(fmt::format("preset {}", names[position])).origin;
  const std::string path = fmt::format("presets/{}{}.yaml", folder, names[position]);
  const auto file =
      std::ranges::find_if(preset_files(), [&](const auto& one) { return one.first == path; });
  return {std::string{names[position]}, parse_yaml(file->second, {origin, 1, 1})};
}

YamlTree gpu_preset(const Field& name) {
  const auto preset = find_preset("gpus/", name);
  YamlNode keys = *preset.keys;
  keys.put({"gpu", name.where(), scalar_tree(preset.name, name.where())});
  return as_tree(std::move(keys));
}

YamlTree node_preset(const Field& name) {
  try {
    return find_preset("nodes/", name).keys;
  } catch (BadInput& error) {
    error.diagnostic.hint += "; a GPU model is written as {gpu: h100, gpus: 8}";
    throw;
  }
}

YamlTree model_preset(const Field& name) { return find_preset("models/", name).keys; }

YamlTree compute_preset(const Field& name) { return inherited("compute/", name); }

YamlTree framework_preset(const Field& name) { return inherited("frameworks/", name); }

YamlTree mtbf_preset(const Field& name) { return find_preset("mtbf/", name).keys; }

YamlTree prices_preset() { return lone_preset("prices"); }

YamlTree nccl_gpu_preset(const Field& name) { return inherited("nccl/gpus/", name); }

YamlTree nccl_transport_preset(const Field& name) { return inherited("nccl/transports/", name); }

YamlTree nccl_preset(const Cluster& cluster) {
  const auto named = [](std::string_view name) {
    return Field{"like", scalar_tree(std::string{name}, {}), {}};
  };
  YamlNode keys{.kind = YamlNode::Kind::mapping};
  if (!cluster.gpu_model.empty()) keys.put({"gpu", {}, nccl_gpu_preset(named(cluster.gpu_model))});
  static const Words with_efa4{"b200", "b300", "gb200", "gb300"};
  const bool is_efa4 =
      cluster.transport == Transport::efa && std::ranges::count(with_efa4, cluster.gpu_model) > 0;
  const auto transport =
      is_efa4 ? "efa4" : transport_names.at(static_cast<std::size_t>(cluster.transport));
  keys.put({"network", {}, nccl_transport_preset(named(transport))});
  return as_tree(std::move(keys));
}

const ErrorRanges& error_ranges() {
  static const ErrorRanges ranges = [] {
    const YamlTree preset = lone_preset("ranges");
    ErrorRanges read;
    for (std::size_t kind = 0; kind < ErrorRanges::kinds.size(); ++kind) {
      for (std::size_t scale = 0; scale < ErrorRanges::scales.size(); ++scale) {
        for (std::size_t band = 0; band < size_bands.size(); ++band) {
          const auto key = fmt::format("{}.{}.{}", ErrorRanges::kinds.at(kind),
                                       ErrorRanges::scales.at(scale), size_bands.at(band).name);
          read.cells.at(kind).at(scale).at(band) = error_range_in(preset, key);
        }
      }
    }
    return read;
  }();
  return ranges;
}

ErrorRange training_range(std::string_view kind) {
  static const YamlTree preset = lone_preset("training_ranges");
  return error_range_in(preset, kind);
}

}  // namespace collsim
