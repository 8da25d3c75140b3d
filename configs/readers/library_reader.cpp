#include "configs/readers/library_reader.hpp"

#include <fmt/core.h>

#include "configs/keys/keys.hpp"
#include "configs/readers/presets.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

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
  if (const auto both = library.find("channels"); both && lower_case(both->text()) != "auto")
    settings.fewest_channels = settings.most_channels = read_count(*both, most_nccl_channels);
  const YamlTree defaults = nccl_preset(cluster);
  keys::nccl_gpu.fill({costs_field(library, "gpu", defaults, nccl_gpu_preset), keys::nccl_gpu},
                      settings.gpu);
  keys::nccl_network.fill(
      {costs_field(library, "network", defaults, nccl_transport_preset), keys::nccl_network},
      settings.network);
  settings.pxn = settings.gpu.tuner.pxn && !cluster.pcie.joins_gpus;
  keys::library.fill(library, settings);
  if (settings.sharp == true && std::ranges::none_of(cluster.vertices, &Vertex::reduces))
    context.warn_unused(library, "sharp", "where no switch has 'sharp: true'");
  if (cluster.nodes.front().domain == cluster.nodes.back().domain) {
    for (const auto* key : {"pxn", "queue_pairs"})
      context.warn_unused(library, key, "within one NVLink domain");
  }
  return std::make_shared<const NcclSettings>(settings);
}

}  // namespace collsim
