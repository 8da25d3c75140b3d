#include "configs/readers/library_reader.hpp"

#include <fmt/core.h>

#include "configs/keys/keys.hpp"
#include "configs/readers/nccl_costs.hpp"
#include "configs/readers/presets.hpp"
#include "configs/readers/selection_reader.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

constexpr int most_queue_pairs = 128;
constexpr int most_gpus_a_thread = 1024;

/// The minor number of "2.27" or "2.27.3+cuda12.9", within those that are modelled.
int read_version(const Field& field, ParseContext& context) {
  const Words numbers = split_at(field.text(), '.');
  if (numbers.size() < 2 || numbers[0] != "2" || !all_digits(numbers[1]) || numbers[1].size() > 2)
    field.must_be("a version of NCCL 2", R"(for example "2.27")");
  const int minor = std::stoi(std::string{numbers[1]});
  const int nearest = std::clamp(minor, oldest_nccl, newest_nccl);
  if (nearest != minor) {
    context.warn(field.where(),
                 fmt::format("NCCL 2.{} is not modelled, so 2.{} stands for it", minor, nearest),
                 fmt::format(R"(the versions run from "2.{}" to "2.{}"; quotes keep a last 0)",
                             oldest_nccl, newest_nccl));
  }
  return nearest;
}

void read_channels(const Section& library, NcclSettings& settings) {
  if (const auto both = library.find("channels"); both && lower_case(both->text()) != "auto")
    settings.fewest_channels = settings.most_channels = read_count(*both, most_nccl_channels);
  library.read("min_channels", settings.fewest_channels, read_count, most_nccl_channels);
  library.read("max_channels", settings.most_channels, read_count, most_nccl_channels);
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

  NcclSettings settings{.ranges = error_ranges()};
  if (const auto version = library.find("version"))
    settings.version = read_version(*version, context);
  library.read("algorithm", settings.algorithms, read_algorithms);
  library.read("protocol", settings.protocols, read_protocols);
  read_channels(library, settings);
  library.read("sharp", settings.sharp, read_boolean);
  library.read("graphs", settings.graphs, read_boolean);
  library.read("nvls", settings.nvls, read_boolean);
  if (settings.sharp == true && std::ranges::none_of(cluster.vertices, &Vertex::reduces))
    context.warn_unused(library, "sharp", "where no switch has 'sharp: true'");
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
  settings.pxn = settings.gpu.tuner.pxn && !cluster.pcie.joins_gpus;
  library.read("pxn", settings.pxn, read_boolean);
  return std::make_shared<const NcclSettings>(settings);
}

}  // namespace collsim
