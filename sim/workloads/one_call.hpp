#pragma once

#include <optional>
#include <vector>

#include "sim/runtime/scenario.hpp"

namespace collsim {

// A lone collective, or some flows, as a program of one call, and back.

Workload workload_of(Collective collective);
Workload workload_of(const std::vector<Flow>& flows);

/// With its ranks and iterations, however it was written. None if the workload does anything else.
std::optional<Collective> lone_collective(const Workload& workload);
/// Null if the workload is anything else.
const std::vector<Flow>* flows_of(const Workload& workload);

/// The workload must be a lone collective.
template <class Change>
void change_collective(Workload& workload, const Change& change) {
  Collective collective = lone_collective(workload).value();
  change(collective);
  workload = workload_of(std::move(collective));
}

}  // namespace collsim
