#pragma once

#include <string_view>

#include "configs/readers/parse_context.hpp"
#include "configs/values/distributions.hpp"
#include "configs/values/field.hpp"
#include "configs/values/quantities.hpp"
#include "topologies/blueprint.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

/// From `nodes`, `node`, `nodes_per_nvlink_domain` and `network`. What the user writes wins over
/// the node's preset, and that over the GPU's.
Blueprint read_blueprint(const Section& cluster, ParseContext& context);

/// The same from `node` and `nodes_per_nvlink_domain` alone.
Blueprint read_machines(const Section& cluster);

/// Warns of the keys for parts that the cluster, which has been built, does not have.
void warn_of_absent_parts(const Section& cluster, const Blueprint& blueprint,
                          ParseContext& context);

/// The keys `bandwidth`, `latency` and `jitter`, of which the first is required.
inline LinkSpec read_link_spec(const Section& section, std::string_view example = "400 Gb/s") {
  LinkSpec spec{.bandwidth = read_bandwidth(section.need("bandwidth", example))};
  section.read("latency", spec.latency, read_time);
  section.read("jitter", spec.jitter, read_jitter);
  return spec;
}

}  // namespace collsim
