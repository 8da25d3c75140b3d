#pragma once

#include "sim/data/check.hpp"
#include "sim/libraries/msccl/algorithm.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

/// The data check, which an algorithm from a file also fails for what a schedule cannot show:
/// a race, or a chunk in the wrong place.
inline CheckResult check_collective(const Schedule& schedule, const Collective& collective,
                                    const RunOptions& options, std::uint64_t seed) {
  if (collective.msccl && !collective.msccl->flaw.empty() && options.check.mode != CheckMode::off) {
    return {.status = CheckResult::Status::fail, .failure = collective.msccl->flaw};
  }
  return check_data(schedule, collective, options.check, seed, options.meter.part(0));
}

}  // namespace collsim
