#include "configs/readers/layout_reader.hpp"

#include <algorithm>

#include "configs/keys/keys.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

constexpr int largest_micro_batch = 1 << 26;

/// Reads a key unless it is open: `auto`, or left out where the rest is.
class OpenKeys {
 public:
  OpenKeys(const Section& section, bool rest) : section_{section}, rest_{rest} {}

  template <class... Arguments>
  bool read(std::string_view key, Arguments&&... arguments) const {
    const auto field = section_.find(key);
    if (!field) return rest_;
    if (field->is_scalar() && lower_case(field->text()) == "auto") return true;
    section_.read(key, std::forward<Arguments>(arguments)...);
    return false;
  }

 private:
  const Section& section_;
  bool rest_;
};

Recompute read_recompute(const Field& field) {
  return read_choice<Recompute>(field, recompute_names);
}

Sharding read_sharding(const Field& field) {
  return read_choice<Sharding>(field, sharding_names,
                               {{"ddp", "none"}, {"zero3", "fsdp"}, {"hybrid", "hsdp"}});
}

/// The axes that it leaves out follow, in their usual order.
void read_order(const Field& field, std::array<Axis, 4>& order) {
  auto* next = order.begin();
  for (const Field& item : field.items()) {
    auto* const found = std::find(next, order.end(), read_choice<Axis>(item, keys::axis_names));
    if (found == order.end())
      item.refuse("this axis is listed twice", "list each once, nearest GPUs first");
    std::rotate(next++, found, found + 1);
  }
}

}  // namespace

OpenChoices read_layout(const Section& section, std::int64_t gpus, Training& training) {
  const Field nothing{"parallelism", as_tree({.kind = YamlNode::Kind::mapping}), section.where()};
  const Section cuts{section.find("parallelism").value_or(nothing), keys::parallelism};
  const auto rest = cuts.find("rest");
  if (rest && lower_case(rest->text()) != "auto")
    rest->refuse("'parallelism' must be a mapping, or auto",
                 "for example {tensor: 8, pipeline: 4}");
  Parallelism& ways = training.parallelism;
  const OpenKeys inner{cuts, rest.has_value()};
  const OpenKeys outer{section, rest.has_value()};
  OpenChoices open{.tensor = inner.read("tensor", ways.tensor, read_count, keys::most_ways),
                   .context = inner.read("context", ways.context, read_count, keys::most_ways),
                   .pipeline = inner.read("pipeline", ways.pipeline, read_count, keys::most_ways),
                   .expert = inner.read("expert", ways.expert, read_count, keys::most_ways),
                   .interleave = outer.read("interleave", training.interleave, read_count,
                                            training.model.layers),
                   .micro_batch = outer.read("micro_batch", training.micro_batch, read_count,
                                             largest_micro_batch),
                   .recompute = outer.read("recompute", training.recompute, read_recompute),
                   .sharding = outer.read("sharding", training.sharding, read_sharding)};
  inner.read("data", open.data, read_count, keys::most_ways);
  inner.read("expert_tensor", open.expert_tensor, read_count, keys::most_ways);
  if (training.model.expert_layers() == 0) open.expert_tensor.reset();
  const double replica = 1.0 * ways.tensor * ways.context * ways.pipeline;
  ways.data = open.data.value_or(static_cast<int>(std::max(gpus / replica, 1.0)));
  ways.expert_tensor = open.expert_tensor.value_or(ways.tensor);
  if (const auto order = cuts.find("order")) read_order(*order, training.order);
  return open;
}

}  // namespace collsim
