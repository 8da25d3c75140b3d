#pragma once

#include "sim/workloads/training/training.hpp"
#include "tests/sim/support.hpp"

namespace collsim {

using Changes = std::vector<std::string>;

inline const std::string toy_training = R"(library: ideal
training:
  model: {layers: 8, hidden: 64, heads: 8, ffn: 256, vocabulary: 128}
  sequence_length: 32
  global_batch: 8
  gpu: {like: h100, launch: 0}
)";
inline const std::string toy_times = "  layer_times: {forward: 1 s, backward: 2 s}\n";
inline constexpr double toy_layer = 12 * 64 * 64;
inline constexpr double toy_weights = 8 * toy_layer + 2 * 128 * 64;
inline constexpr double toy_states = 32 * 64 * 2;  // bytes

inline Changes plus(Changes changes, const Changes& more) {
  changes.insert(changes.end(), more.begin(), more.end());
  return changes;
}

/// With `toy_times`, only its layers take time to compute.
inline Scenario toy(int gpus, Changes changes = {}, const std::string& times = toy_times) {
  for (auto& change : changes) {
    if (!change.starts_with("cluster")) change.insert(0, "training.");
  }
  return scenario_of(on_one_switch(gpus) + toy_training + times, changes);
}

inline const Job& only_job(const Scenario& scenario) { return scenario.workload.jobs.front(); }

inline TrainingFacts toy_facts(int gpus, const Changes& changes) {
  return *only_job(toy(gpus, changes)).training;
}

inline double toy_seconds(int gpus, const Changes& changes = {}) {
  return run_scenario(toy(gpus, changes)).time.count();
}

inline double modelled_seconds(int gpus, const Changes& changes) {
  return run_scenario(toy(gpus, plus(changes, {"gpu.variation=0"}), "")).time.count();
}

/// The sizes of one kind of collective that the first GPU joins, added up.
inline double bytes_joined(const Scenario& scenario, std::string_view label, Operation op) {
  const Program& graph = *only_job(scenario).program;
  double bytes = 0;
  for (const auto& stream : graph.programs[graph.workers.front().program].streams) {
    for (const Op& step : stream) {
      if (graph.labels[step.label] != label) continue;
      const auto& collective = std::get<Collective>(graph.communications[step.communication]);
      if (collective.op == op) bytes += collective.size().count;
    }
  }
  return bytes;
}

inline auto within(double share, double value) { return testing::DoubleNear(value, value * share); }

}  // namespace collsim
