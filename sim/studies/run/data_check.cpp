#include "sim/studies/run/data_check.hpp"

#include <algorithm>
#include <set>

#include "sim/data/check.hpp"
#include "sim/data/tensors.hpp"
#include "sim/libraries/msccl/algorithm.hpp"

namespace collsim {

namespace {

CheckResult check_first_ranks(const Scenario& scenario, Collective collective,
                              const CheckOptions& options, Meter meter) {
  const std::int64_t all = collective.rank_count();
  const std::int64_t total = collective.count * (reduces(collective.op) ? 1 : all);
  const Rank checked = std::min(collective.rank_count(), checked_bundled_ranks);
  collective.count = collective.count / all * checked;
  collective.ranks.resize(checked);
  collective.root = 0;

  CheckResult result = check_data(library_of(scenario)->plan(collective, {}).schedule, collective,
                                  options, scenario.seed, meter);
  result.total_elements = total;
  return result;
}

std::vector<ElementFlip> flips_in(const Simulation& simulation, const Plan& plan,
                                  const Collective& collective) {
  std::vector<ElementFlip> flips;
  const Scenario& scenario = simulation.scenario();
  for (const auto& [gpus, links, bit, element] : scenario.faults.flips) {
    for (Rank rank = 0; rank < collective.rank_count(); ++rank) {
      if (std::ranges::count(gpus, collective.ranks[rank]) == 0) continue;
      flips.push_back({joins_blocks(collective.op) ? collective.block(rank).begin + element
                                                   : element_at(collective, element),
                       1ULL << bit,
                       {rank}});
    }
    if (links.empty()) continue;
    ElementFlip& flip =
        flips.emplace_back(ElementFlip{element_at(collective, element), 1ULL << bit});
    const auto network = simulation.network();
    Path path;
    for (ConnectionId id = 0; id < plan.schedule().connection_count(); ++id) {
      network->route(path, plan.placed(), id, {scenario.seed, 0});
      if (std::ranges::find_first_of(path.loads, links, {}, &Load::link) != path.loads.end())
        flip.connections.insert(id);
    }
  }
  return flips;
}

}  // namespace

CheckResult check_collectives(const Simulation& simulation, const CheckOptions& options,
                              Meter meter) {
  const Scenario& scenario = simulation.scenario();
  const Plans& plans = simulation.plans();
  if (options.mode == CheckMode::off) return {};
  CheckResult all;
  std::set<std::pair<std::uint32_t, std::uint32_t>> checked;
  for (const Plan& plan : plans.initial()) {
    if (!checked.emplace(plan.use.job, plan.use.communication).second) continue;
    const std::optional<Collective> collective = plans.collective(plan);
    if (!collective) continue;
    // A schedule cannot show a file's race, or its chunk in the wrong place.
    if (collective->msccl && !collective->msccl->flaw.empty()) {
      return {.status = CheckResult::Status::fail, .failure = collective->msccl->flaw};
    }
    CheckResult one = plan.schedule().is_bundled || plan.schedule().is_coalesced
                          ? check_first_ranks(scenario, *collective, options, meter)
                          : check_data(plan.schedule(), *collective, options, scenario.seed, meter,
                                       flips_in(simulation, plan, *collective));
    if (one.status != CheckResult::Status::pass) return one;
    one.elements += all.elements;
    one.total_elements += std::min(all.total_elements, Slicing::whole - one.total_elements);
    one.rounding.add(all.rounding);
    if (one.fallback.empty()) one.fallback = all.fallback;
    all = std::move(one);
  }
  return all;
}

}  // namespace collsim
