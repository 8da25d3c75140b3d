#include "sim/studies/fleet/pace.hpp"

#include <algorithm>
#include <cmath>

#include "sim/engine/meter.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {

Pace::Pace(Scenario scenario, std::size_t job, const JobsTimer& timer,
           std::optional<TimedJobs> known)
    : scenario_{std::move(scenario)},
      job_{job},
      timer_{timer},
      known_{known ? *known : timer(scenario_)} {
  if (!known || scenario_.trials == 1) one_trial_ = time();
}

double Pace::stretch_in(const Scenario& changed) {
  if (!one_trial_) one_trial_ = timer_(scenario_).times[job_];
  try {
    return *one_trial_ > Seconds{} ? std::max(timer_(changed).times[job_] / *one_trial_, 1.0) : 1;
  } catch (const Unfinished&) {
    return standstill;
  } catch (const InvalidConfig&) {
    return standstill;  // its algorithm needs what is gone
  }
}

// A link that is busy for a share u of the step, and x times slower, adds at most u x to it.
double Pace::with_uplinks(double share) {
  constexpr double negligible = 0.005;
  constexpr double steps_a_doubling = 2;
  if (uplink_load() == 0) return 1;
  if (share < 1e-6) return standstill;
  if (uplink_load() * (1 / share - 1) < negligible) return 1;
  const long key = std::lround(steps_a_doubling * std::log2(1 / share - 1));
  if (!by_uplinks_.contains(key)) {
    auto cluster = std::make_shared<Cluster>(*scenario_.cluster);
    for (auto& [a, b, medium, spec] : cluster->cables) {
      if (std::min(cluster->vertices[a].role, cluster->vertices[b].role) >= Role::leaf)
        spec.bandwidth = spec.bandwidth / (1 + std::exp2(key / steps_a_doubling));
    }
    Scenario thinner = scenario_;
    thinner.cluster = std::move(cluster);
    by_uplinks_[key] = stretch_in(thinner);
  }
  return by_uplinks_[key];
}

double Pace::without(std::span<const FabricPart* const> parts, const FloorPlan& plan) {
  std::size_t cables = 0;
  for (const FabricPart* part : parts) cables += part->cables.size();
  const auto [entry, is_new] = by_damage_.try_emplace({parts.front()->kind, cables});
  if (!is_new) return entry->second;
  // It was timed on other nodes than those of the job that asks.
  const std::uint32_t node = scenario_.cluster->node_of[scenario_.workload.jobs[job_].gpus.front()];
  LinkFault fault{.share = 0};
  for (const FabricPart* part : parts) {
    for (const CableId cable : plan.like(*part, node).cables)
      fault.links.insert(fault.links.end(), {forward(cable), reverse(forward(cable))});
  }
  return entry->second = with({.links = {fault}});
}

double Pace::with(const Faults& more) {
  Scenario faulty = scenario_;
  auto& [ranks, links, traffic, flips] = faulty.faults;
  ranks.insert(ranks.end(), more.ranks.begin(), more.ranks.end());
  links.insert(links.end(), more.links.begin(), more.links.end());
  traffic.insert(traffic.end(), more.traffic.begin(), more.traffic.end());
  return stretch_in(faulty);
}

}  // namespace collsim
