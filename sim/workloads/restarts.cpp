#include "sim/workloads/restarts.hpp"

#include <algorithm>
#include <map>

#include "topologies/invalid_config.hpp"

namespace collsim {

std::vector<LinkId> down_from_the_start(std::span<const LinkFault> faults) {
  std::vector<LinkId> down;
  for (const LinkFault& fault : faults) {
    if (fault.share > 0 || !fault.window.holds_at(Duration{})) continue;
    down.insert(down.end(), fault.links.begin(), fault.links.end());
  }
  return down;
}

std::vector<Restart> plan_restarts(const Schedule& first, std::span<const LinkFault> faults,
                                   const std::function<Schedule(std::span<const LinkId>)>& plan) {
  std::multimap<Duration, const LinkFault*> failures;
  for (const LinkFault& fault : faults) {
    if (fault.whole_switch && fault.share == 0 && fault.reroute_delay < fault.window.duration) {
      failures.emplace(extended(fault.window.start, fault.reroute_delay), &fault);
    }
  }
  std::vector<Restart> restarts;
  std::vector<LinkId> down = down_from_the_start(faults);
  for (const auto& [time, fault] : failures) {
    const Schedule& current = restarts.empty() ? first : restarts.back().schedule;
    down.insert(down.end(), fault->links.begin(), fault->links.end());
    if (std::ranges::count(current.participants, *fault->whole_switch) == 0) continue;
    try {
      restarts.push_back({time, plan(down)});
    } catch (const InvalidConfig&) {
      down.resize(down.size() - fault->links.size());
    }
  }
  return restarts;
}

}  // namespace collsim
