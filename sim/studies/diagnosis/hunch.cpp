#include "sim/studies/diagnosis/hunch.hpp"

namespace collsim {
namespace {

LinkFault link_fault_of(const Cluster& cluster, const Hunch& hunch) {
  LinkFault fault;
  if (hunch.kind == Hunch::Kind::slow_switch) {
    fault.whole_switch = hunch.part;
    for (LinkId link = 0; link < cluster.links(); ++link) {
      if (cluster.source(link) == hunch.part)
        fault.links.insert(fault.links.end(), {link, reverse(link)});
    }
  } else {
    fault.links.push_back(hunch.part);
    if (hunch.kind != Hunch::Kind::slow_one_way) fault.links.push_back(reverse(hunch.part));
  }
  if (hunch.adds_time()) {
    fault.latency = on_clock(hunch.delay());
  } else {
    fault.share = hunch.share();
  }
  return fault;
}

}  // namespace

Scenario with_faults(Scenario scenario, std::span<const Hunch> hunches) {
  for (const Hunch& hunch : hunches) {
    if (!hunch.is_rank()) {
      scenario.faults.links.push_back(link_fault_of(*scenario.cluster, hunch));
      continue;
    }
    RankFault& fault = scenario.faults.ranks.emplace_back();
    fault.gpus = {hunch.part};
    if (hunch.adds_time()) {
      fault.delay = Distribution::fixed(on_clock(hunch.delay()));
    } else {
      fault.slowdown = hunch.slowdown();
    }
  }
  return scenario;
}

}  // namespace collsim
