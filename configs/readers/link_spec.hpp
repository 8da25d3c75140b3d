#pragma once

#include <string_view>

#include "configs/values/distributions.hpp"
#include "configs/values/quantities.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

/// The keys `bandwidth`, `latency` and `jitter`, of which the first is required.
inline LinkSpec read_link_spec(const Section& section, std::string_view example = "400 Gb/s") {
  LinkSpec spec{.bandwidth = read_bandwidth(section.need("bandwidth", example))};
  section.read("latency", spec.latency, read_time);
  section.read("jitter", spec.jitter, read_jitter);
  return spec;
}

}  // namespace collsim
