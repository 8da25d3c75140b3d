#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "sim/engine/meter.hpp"
#include "sim/libraries/ideal/ideal.hpp"
#include "sim/studies/run/run.hpp"
#include "sim/workloads/one_call.hpp"
#include "tests/configs/support.hpp"

namespace collsim {

/// GPUs g0, g1, ... on a reducing switch called leaf, at 10 GB/s: 1 GB takes 0.1 s.
inline std::string on_one_switch(int gpus, const std::string& more_of_a_link = "") {
  return fmt::format(R"(cluster:
  gpus: ["g[0-{0}]"]
  switches: [{{name: leaf, sharp: true}}]
  links:
    - {{between: ["g[0-{0}]", leaf], bandwidth: 10 GB/s, {1}}}
)",
                     gpus - 1, more_of_a_link);
}

/// g0 to g3 on the switch left and g4 to g7 on right, joined by spines; all at 10 GB/s.
inline std::string on_two_leaves(int spines, const std::string& routing) {
  return fmt::format(R"(cluster:
  gpus: ["g[0-7]"]
  switches: [left, right, "spine[0-{0}]"]
  links:
    - {{between: ["g[0-3]", left], bandwidth: 10 GB/s}}
    - {{between: ["g[4-7]", right], bandwidth: 10 GB/s}}
    - {{between: ["spine[0-{0}]", left], bandwidth: 10 GB/s}}
    - {{between: ["spine[0-{0}]", right], bandwidth: 10 GB/s}}
  routing: {1}
)",
                     spines - 1, routing);
}

/// Nodes on rails of 400 Gb/s, with adaptive routing.
inline std::string pod(const std::string& node, int nodes, const std::string& more_network = "") {
  return fmt::format(R"(cluster:
  nodes: {}
  node: {}
  network: {{type: rail_optimized, bandwidth: 400 Gb/s, {}}}
  routing: adaptive
)",
                     nodes, node, more_network);
}

/// 1 GB from each GPU on the left of `on_two_leaves` to one on the right.
inline const std::string four_flows_across = R"(flows:
  - {from: g0, to: g4, size: 1 GB}
  - {from: g1, to: g5, size: 1 GB}
  - {from: g2, to: g6, size: 1 GB}
  - {from: g3, to: g7, size: 1 GB}
)";

inline std::string collective_line(const std::string& keys) {
  return "collective: {" + keys + "}\n";
}

inline RunResult run_ideal(const std::string& text, const RunOptions& options = {}) {
  return run_scenario(scenario_of("library: ideal\n" + text), options);
}

inline double ideal_seconds(const std::string& text) { return run_ideal(text).time.count(); }

inline Schedule ideal_schedule(const Scenario& scenario, Algorithm algorithm) {
  Collective collective = lone_collective(scenario.workload).value();
  collective.algorithm = algorithm;
  return ideal_library(*scenario.cluster)->plan(collective, {}).schedule;
}

/// When each rank or flow finished its last iteration.
inline std::vector<double> finishes_of(const RunResult& result) {
  std::vector<double> seconds;
  for (const Interval& one : result.timings.back()) seconds.push_back(Seconds{one.end}.count());
  return seconds;
}

/// Leaves room for each message's rounding to a picosecond.
inline auto about(double value) { return testing::DoubleNear(value, value * 1e-8); }

/// The message with which `action` gives up.
template <class Action>
std::string stall_of(Action action) {
  try {
    action();
  } catch (const Unfinished& error) {
    return error.what();
  }
  return "(finished)";
}

}  // namespace collsim
