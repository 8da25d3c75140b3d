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

}  // namespace

Document diagnosed_scenario(Document document, const Scenario& scenario,
                            const Diagnosis& diagnosis) {
  const auto& simulated = diagnosis.collective;
  const Collective written = descendant(document.root(), "collective")
                                 ? lone_collective(scenario.workload).value()
                                 : simulated;
  if (simulated.iterations != written.iterations) {
    document = document.with(
        {"collective.iterations", scalar_tree(std::to_string(simulated.iterations), {})});
  }
  if (diagnosis.faults.empty()) return document;
  // Otherwise `auto` would choose again, to suit the faults.
  if (simulated.algorithm != written.algorithm) {
    document = document.with(
        {"collective.algorithm", scalar_tree(std::string{name_of(simulated.algorithm)}, {})});
  }
  YamlNode faults{.kind = YamlNode::Kind::list};
  if (const auto known = descendant(document.root(), "faults")) {
    faults.items = known->kind == YamlNode::Kind::mapping ? std::vector{known} : known->items;
  }
  for (const FaultHypothesis& hypothesis : diagnosis.faults)
    faults.items.push_back(fault_entry(*scenario.cluster, hypothesis));
  return document.with({"faults", as_tree(std::move(faults))});
}

}  // namespace collsim
