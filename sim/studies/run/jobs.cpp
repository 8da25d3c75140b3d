#include "sim/studies/run/jobs.hpp"

#include <algorithm>

#include "sim/studies/common/parallel.hpp"
#include "sim/studies/run/choice.hpp"
#include "sim/studies/run/data_check.hpp"

namespace collsim {

CheckResult check_exchanges(const Plans& plans, const RunOptions& options, std::uint64_t seed) {
  CheckResult all;
  for (const Plan& plan : plans.all()) {
    if (!plan.first_of_kind) continue;
    CheckResult one = check_collective(plan.schedule, plan.collective, options, seed);
    if (one.status != CheckResult::Status::pass) return one;
    one.elements += all.elements;
    one.total_elements += std::min(all.total_elements, Slicing::whole - one.total_elements);
    one.max_relative_error = std::max(one.max_relative_error, all.max_relative_error);
    all = std::move(one);
  }
  return all;
}

std::vector<JobResult> compare_jobs(const Scenario& scenario, std::vector<JobTimes> together,
                                    std::int64_t trial, RunOptions options) {
  std::vector<JobResult> results;
  results.reserve(together.size());
  for (JobTimes& times : together) results.push_back({std::move(times)});
  if (results.size() < 2) return results;
  options.meter = options.meter.part(0);
  const Jobs& jobs = std::get<Jobs>(scenario.workload);
  for_each_in_parallel(std::ssize(results), options.threads, [&] {
    return [&](std::int64_t index) {
      Scenario alone = scenario;
      alone.workload = Jobs{{jobs.jobs[index]}, jobs.iterations};
      const Choice choice = choose_schedule(alone, options);
      results[index].alone =
          choice.simulation
              ->runner()({.number = trial, .exact = options.exact, .meter = options.meter})
              ->time;
    };
  });
  return results;
}

}  // namespace collsim
