#include "sim/runtime/simulation.hpp"

#include <utility>

#include "sim/workloads/jobs_trial.hpp"

namespace collsim {
namespace {

std::shared_ptr<const Schedules> one_schedule(Schedule schedule, std::vector<Restart> restarts) {
  const Efficiency efficiency = schedule.efficiency;
  return std::make_shared<const Schedules>(
      Schedules{std::move(schedule), std::move(restarts), {}, efficiency});
}

}  // namespace

Simulation::Simulation(const Scenario& scenario, std::shared_ptr<const Schedules> schedules)
    : scenario_{scenario},
      schedules_{std::move(schedules)},
      topology_{*scenario.cluster, distinctions()} {}

Simulation::Simulation(const Scenario& scenario, Schedule schedule, std::vector<Restart> restarts)
    : Simulation{scenario, one_schedule(std::move(schedule), std::move(restarts))} {}

void Simulation::each_schedule(
    const std::function<void(const Schedule&, std::int64_t uses)>& visit) const {
  if (!schedules_->plans) return visit(schedule(), 1);
  for (const Plan& plan : schedules_->plans->all()) visit(plan.schedule, plan.uses);
}

double Simulation::messages() const {
  const auto& plans = schedules_->plans;
  return (plans ? plans->messages() : 1.0 * schedule().messages()) *
         iterations_of(scenario_.workload);
}

Distinctions Simulation::distinctions() const {
  Distinctions all = distinctions_for({}, scenario_.faults.links);
  const auto add_switches = [&](const Schedule& schedule, std::int64_t /*uses*/) {
    const auto more = distinctions_for(schedule, {}).vertices;
    all.vertices.insert(all.vertices.end(), more.begin(), more.end());
  };
  each_schedule(add_switches);
  for (const Restart& restart : restarts()) add_switches(restart.schedule, 1);
  return all;
}

std::shared_ptr<Network> Simulation::network() const {
  auto network =
      std::make_shared<Network>(topology_, scenario_.faults.links, schedules_->efficiency);
  network->unshare(scenario_.unshared_links);
  return network;
}

std::function<std::optional<Trial>(const TrialOptions&)> Simulation::runner() const {
  return [this, network = network()](const TrialOptions& options) {
    return schedules_->plans ? run_jobs_trial(scenario_, *schedules_->plans, *network, options)
                             : run_trial(scenario_, schedule(), restarts(), *network, options);
  };
}

}  // namespace collsim
