#pragma once

#include <span>
#include <vector>

#include "sim/studies/diagnose/forward_model.hpp"
#include "sim/studies/diagnose/sites.hpp"

namespace collsim {

/// The ways to add one fault to an fit that the observation cannot tell apart, best first.
struct RankedFits {
  std::vector<FaultFit> best_first;
  bool is_open = false;  // parts that were not tried may fit as well
};

/// `noise` is the misfit that jitter alone leaves.
RankedFits search_for_fault(const ForwardModel& model, const FaultFit& base,
                            std::span<const Family> families, double noise);

}  // namespace collsim
