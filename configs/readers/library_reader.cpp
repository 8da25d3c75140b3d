#include "configs/readers/library_reader.hpp"

#include <fmt/core.h>

#include "configs/keys/keys.hpp"
#include "configs/readers/nccl_costs.hpp"
#include "configs/readers/presets.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

constexpr int most_queue_pairs = 128;
constexpr int most_gpus_a_thread = 1024;

std::optional<Protocol> read_protocol(const Field& field) {
  const auto position = read_position(field, keys::protocol_choices);
  return position == 0 ? std::nullopt : std::optional{all_protocols.at(position - 1)};
}

std::optional<int> read_channels(const Field& field) {
  if (lower_case(field.text()) == "auto") return std::nullopt;
  return read_count(field, most_nccl_channels);
}

/// The user's figures, over the preset that they are `like`, or else over the cluster's.
Field costs_field(const Section& library, std::string_view key, const YamlTree& defaults,
                  YamlTree (*preset)(const Field&)) {
  const auto own = library.find(key);
  const YamlEntry* like = own ? own->tree()->find("like") : nullptr;
  const YamlEntry* by_default = defaults->find(key);
  if (like == nullptr && by_default == nullptr) {
    library.refuse("library nccl needs to know the GPU model",
                   "name one under the cluster's 'node', or write library: {name: nccl, gpu: "
                   "{like: h100}}");
  }
  const YamlTree base =
      like ? preset({fmt::format("{} preset", key), like->value, like->value_location()})
           : by_default->value;
  return {std::string{key}, own ? overlaid(base, own->tree()) : base,
          own ? own->where() : library.where()};
}

}  // namespace

std::shared_ptr<const NcclSettings> read_library(const std::optional<Field>& field,
                                                 const Cluster& cluster, ParseContext& context) {
  const Field nothing{"library", as_tree({.kind = YamlNode::Kind::mapping}), {}};
  const Section library{field.value_or(nothing), keys::library};
  bool is_nccl = !cluster.gpu_model.empty() || !library.tree()->entries.empty();
  if (const auto name = library.find("name")) {
    is_nccl = read_position({library.name(), name->tree(), name->where()}, keys::library_names,
                            {{"rccl", "nccl"}}) == 1;
  }
  if (!is_nccl) {
    for (const Key& key : keys::library.keys()) {
      if (key.name != "name") context.warn_unused(library, key.name, "on library ideal");
    }
    return nullptr;
  }

  NcclSettings settings;
  library.read("protocol", settings.protocol, read_protocol);
  library.read("channels", settings.channels, read_channels);
  library.read("nvls", settings.nvls, read_boolean);
  library.read("pxn", settings.pxn, read_boolean);
  library.read("queue_pairs", settings.queue_pairs, read_count, most_queue_pairs);
  library.read("gpus_per_thread", settings.gpus_per_thread, read_count, most_gpus_a_thread);
  const YamlTree defaults = nccl_preset(cluster);
  if (cluster.nodes.front().domain == cluster.nodes.back().domain) {
    for (const auto* key : {"pxn", "queue_pairs"})
      context.warn_unused(library, key, "within one NVLink domain");
  }
  settings.gpu = read_gpu_costs(costs_field(library, "gpu", defaults, nccl_gpu_preset));
  settings.network =
      read_network_costs(costs_field(library, "network", defaults, nccl_transport_preset));
  return std::make_shared<const NcclSettings>(settings);
}

}  // namespace collsim
