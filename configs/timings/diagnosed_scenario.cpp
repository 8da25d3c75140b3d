#include "configs/timings/diagnosed_scenario.hpp"

#include <fmt/core.h>

#include <utility>

#include "sim/workloads/one_call.hpp"

namespace collsim {
namespace {

YamlTree fault_entry(const Cluster& cluster, const FaultHypothesis& hypothesis) {
  YamlNode entry{.kind = YamlNode::Kind::mapping};
  const auto put = [&](std::string key, std::string text) {
    entry.put({std::move(key), {}, scalar_tree(std::move(text), {})});
  };
  if (hypothesis.is_rank()) {
    put("rank", std::to_string(hypothesis.part));
  } else if (hypothesis.is_link()) {
    entry.put(
        {"link",
         {},
         as_tree({.kind = YamlNode::Kind::list,
                  .items = {scalar_tree(cluster.name(cluster.source(hypothesis.part)), {}),
                            scalar_tree(cluster.name(cluster.target(hypothesis.part)), {})}})});
  } else {
    put("switch", cluster.name(hypothesis.part));
  }
  if (hypothesis.adds_time()) {
    put(hypothesis.is_rank() ? "delay" : "latency", to_text(hypothesis.delay()));
  } else if (hypothesis.is_rank()) {
    put("slowdown", fmt::format("{:.4g}", hypothesis.slowdown()));
  } else {
    put("bandwidth", fmt::format("{:.4g}%", 100 * hypothesis.share()));
  }
  if (hypothesis.kind == FaultHypothesis::Kind::slow_one_way) put("one_way", "true");
  return as_tree(std::move(entry));
}

/// Each fault in each episode. Where none was found, all ranks slow down by as much as the steps
/// did.
std::vector<YamlTree> timed_by(const StepHistory& log, const std::vector<YamlTree>& faults,
                               const Diagnosis& diagnosis) {
  std::vector<YamlTree> timed;
  Seconds lost{};
  for (const auto& [first, last, time] : log.episodes) {
    const Seconds step =
        faults.empty() ? diagnosis.healthy * (time / log.usual) : diagnosis.reproduced;
    const Seconds start =
        std::max(diagnosis.healthy * (first - log.steps.front().first) + lost, Seconds{});
    lost += (step - diagnosis.healthy) * (last - first + 1);
    const YamlTree window =
        parse_yaml(fmt::format("{{start: {:.6f} s, duration: {:.6f} s}}", start.count(),
                               step.count() * (last - first + 1)),
                   {});
    if (faults.empty())
      timed.push_back(
          overlaid(parse_yaml(fmt::format("{{rank: all, slowdown: {:.4g}}}", time / log.usual), {}),
                   window));
    for (const YamlTree& fault : faults) timed.push_back(overlaid(fault, window));
  }
  return timed;
}

}  // namespace

Document diagnosed_scenario(Document document, const Scenario& scenario, const Diagnosis& diagnosis,
                            const std::optional<StepHistory>& log) {
  const auto& simulated = diagnosis.collective;
  const Collective written = descendant(document.root(), "collective")
                                 ? lone_collective(scenario.workload).value()
                                 : simulated;
  if (simulated.iterations != written.iterations) {
    document = document.with(
        {"collective.iterations", scalar_tree(std::to_string(simulated.iterations), {})});
  }
  std::vector<YamlTree> found;
  found.reserve(diagnosis.faults.size());
  for (const FaultHypothesis& hypothesis : diagnosis.faults)
    found.push_back(fault_entry(*scenario.cluster, hypothesis));
  if (log && !log->episodes.empty()) {
    found = timed_by(*log, found, diagnosis);
    const std::int64_t steps =
        std::max<std::int64_t>(log->steps.back().last - log->steps.front().first + 1, 1);
    document = document.with({"iterations", scalar_tree(std::to_string(steps), {})});
  }
  if (found.empty()) return document;
  // Otherwise `auto` would choose again, to suit the faults.
  if (simulated.algorithm != written.algorithm) {
    document = document.with(
        {"collective.algorithm", scalar_tree(std::string{name_of(simulated.algorithm)}, {})});
  }
  YamlNode faults{.kind = YamlNode::Kind::list};
  if (const auto known = descendant(document.root(), "faults")) {
    faults.items = known->kind == YamlNode::Kind::mapping ? std::vector{known} : known->items;
  }
  faults.items.insert(faults.items.end(), found.begin(), found.end());
  return document.with({"faults", as_tree(std::move(faults))});
}

}  // namespace collsim
