#pragma once

#include "sim/studies/replay/decomposition.hpp"
#include "sim/workloads/training/training.hpp"

namespace collsim {

/// A recorded job without its stragglers, as far as a training scenario can say it.
struct JobOutline {
  Numbering stages;
  Numbering replicas;
  std::int64_t micro_batches = 1;
  std::vector<PassTimes> chunks;  // in the model's order, with what the passes waited for within
  Seconds optimizer{};
  Seconds hop{};           // between stages
  Seconds exposed_data{};  // what the replicas' collectives add to a step
};

JobOutline outline_of(const JobGraph& graph, const Decomposition& parts);

}  // namespace collsim
