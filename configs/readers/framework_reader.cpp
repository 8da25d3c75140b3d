#include "configs/readers/framework_reader.hpp"

#include "configs/keys/keys.hpp"
#include "configs/readers/nccl_costs.hpp"
#include "configs/readers/presets.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

/// The keys that `training` and a framework share.
void read_exchanges(const Section& section, Training& training) {
  section.read("ring_attention", training.ring_attention, read_boolean);
  if (const auto field = section.find("expert_dispatch"))
    training.dispatch =
        read_choice<Dispatch>(*field, keys::dispatch_names, {{"hybridep", "deepep"}});
  if (const auto field = section.find("overlap")) {
    const Section overlap{*field, keys::overlap};
    overlap.read("tensor", training.overlaps_tensor, read_boolean);
    overlap.read("expert", training.overlaps_experts, read_boolean);
  }
}

void read_framework(const Field& field, Training& training) {
  constexpr double most_traffic = 100;
  Section section{field, keys::framework};
  if (const auto like = section.find("like")) {
    const YamlTree base = framework_preset({field.name(), like->tree(), like->where()});
    section = {{field.name(), overlaid(base, section.tree()), field.where()}, keys::framework};
  }
  Framework& framework = training.framework;
  section.read("elementwise_traffic", framework.elementwise_traffic, read_real, 0, most_traffic);
  section.read("cast_traffic", framework.cast_traffic, read_real, 0, most_traffic);
  section.read("overlap_slowdown", framework.overlap_slowdown, read_real, 0, 1);
  section.read("host_time", framework.host_time, read_time);
  section.read("routing_time", framework.routing_time, read_time);
  section.read("step_overhead", framework.step_overhead, read_time);
  section.read("portable_attention", framework.portable_attention, read_boolean);
  section.read("recomputes_products", framework.recomputes_products, read_boolean);
  section.read("fused_loss", framework.fused_loss, read_boolean);
  read_exchanges(section, training);
}

}  // namespace

void read_software(const Section& section, Training& training) {
  if (const auto field = section.find("framework")) read_framework(*field, training);
  if (training.schedule == PipelineSchedule::dualpipe) training.overlaps_experts = true;
  read_exchanges(section, training);
  static const YamlTree ranges = training_ranges_preset();
  const char* kind = training.model.expert_layers() > 0 ? "experts" : "dense";
  training.range = read_error_range({kind, descendant(ranges, kind), {}});
}

}  // namespace collsim
