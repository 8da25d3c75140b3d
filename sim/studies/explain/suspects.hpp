#pragma once

#include <functional>
#include <vector>

#include "sim/engine/faults.hpp"
#include "sim/studies/explain/explanation.hpp"

namespace collsim {

/// A fault, or one node's part of a fault.
struct FaultSuspect {
  Blame blame;  // without its costs
  /// Leaves all other draws and routes as they were.
  std::function<void(Faults&)> fix;
};

/// `faults` are those drawn for one trial.
std::vector<FaultSuspect> suspects_among(const Cluster& cluster, const Faults& faults);

/// The healthy cluster, under the same draws and routes.
Faults without_faults(Faults faults);

}  // namespace collsim
