#include "sim/studies/diagnose/hypothesis.hpp"

namespace collsim {
namespace {

LinkFault link_fault_of(const Cluster& cluster, const FaultHypothesis& hypothesis) {
  LinkFault fault;
  if (hypothesis.kind == FaultHypothesis::Kind::slow_switch) {
    fault.whole_switch = hypothesis.part;
    for (LinkId link = 0; link < cluster.links(); ++link) {
      if (cluster.source(link) == hypothesis.part)
        fault.links.insert(fault.links.end(), {link, reverse(link)});
    }
  } else {
    fault.links.push_back(hypothesis.part);
    if (hypothesis.kind != FaultHypothesis::Kind::slow_one_way)
      fault.links.push_back(reverse(hypothesis.part));
  }
  if (hypothesis.adds_time()) {
    fault.latency = on_clock(hypothesis.delay());
  } else {
    fault.share = hypothesis.share();
  }
  return fault;
}

}  // namespace

Scenario with_faults(Scenario scenario, std::span<const FaultHypothesis> hypotheses) {
  for (const FaultHypothesis& hypothesis : hypotheses) {
    if (!hypothesis.is_rank()) {
      scenario.faults.links.push_back(link_fault_of(*scenario.cluster, hypothesis));
      continue;
    }
    RankFault& fault = scenario.faults.ranks.emplace_back();
    fault.gpus = {hypothesis.part};
    if (hypothesis.adds_time()) {
      fault.delay = Distribution::fixed(on_clock(hypothesis.delay()));
    } else {
      fault.slowdown = hypothesis.slowdown();
    }
  }
  return scenario;
}

}  // namespace collsim
