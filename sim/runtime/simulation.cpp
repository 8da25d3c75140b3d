#include "sim/runtime/simulation.hpp"

#include <utility>

namespace collsim {
namespace {

Distinctions distinctions_for(const Plans& plans, std::span<const LinkFault> faults) {
  Distinctions all;
  for (const Plan& plan : plans.all())
    all.vertices.insert(all.vertices.end(), plan.vertices.begin() + plan.schedule().ranks,
                        plan.vertices.end());
  for (const LinkFault& fault : faults)
    all.links.insert(all.links.end(), fault.links.begin(), fault.links.end());
  return all;
}

}  // namespace

Simulation::Simulation(const Scenario& scenario, std::shared_ptr<const Plans> plans)
    : scenario_{scenario},
      plans_{std::move(plans)},
      topology_{*scenario.cluster, distinctions_for(*plans_, scenario.faults.links)} {}

std::shared_ptr<Network> Simulation::network() const {
  const auto plans = plans_->all();
  auto network =
      std::make_shared<Network>(topology_, scenario_.faults.links,
                                plans.empty() ? Efficiency{} : plans.front().schedule().efficiency);
  network->unshare(scenario_.unshared_links);
  return network;
}

std::function<std::optional<Trial>(const TrialOptions&)> Simulation::runner() const {
  return [this, network = network()](const TrialOptions& options) {
    return run_trial(scenario_, *plans_, *network, options);
  };
}

}  // namespace collsim
