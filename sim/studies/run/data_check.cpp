#include "sim/studies/run/data_check.hpp"

#include <algorithm>
#include <set>

#include "sim/data/check.hpp"
#include "sim/libraries/msccl/algorithm.hpp"

namespace collsim {

CheckResult check_collectives(const Plans& plans, const CheckOptions& options, std::uint64_t seed,
                              Meter meter) {
  CheckResult all;
  std::set<std::pair<std::uint32_t, std::uint32_t>> checked;
  for (const Plan& plan : plans.initial()) {
    if (!checked.emplace(plan.use.job, plan.use.communication).second) continue;
    const std::optional<Collective> collective = plans.collective(plan);
    if (!collective) continue;
    // A schedule cannot show a file's race, or its chunk in the wrong place.
    if (collective->msccl && !collective->msccl->flaw.empty() && options.mode != CheckMode::off) {
      return {.status = CheckResult::Status::fail, .failure = collective->msccl->flaw};
    }
    CheckResult one = check_data(plan.schedule(), *collective, options, seed, meter);
    if (one.status != CheckResult::Status::pass) return one;
    one.elements += all.elements;
    one.total_elements += std::min(all.total_elements, Slicing::whole - one.total_elements);
    one.max_relative_error = std::max(one.max_relative_error, all.max_relative_error);
    all = std::move(one);
  }
  return all;
}

}  // namespace collsim
