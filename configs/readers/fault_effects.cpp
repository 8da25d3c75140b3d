#include "configs/readers/fault_effects.hpp"

#include <algorithm>

namespace collsim {

FaultEffects::FaultEffects(const Scenario& scenario)
    : cluster_{scenario.cluster.get()},
      takes_part_(cluster_->vertices.size()),
      cables_at_(cluster_->vertices.size()) {
  const Cluster& cluster = *cluster_;
  const Workload& workload = scenario.workload;
  reducing_takes_time_ = scenario.nccl || cluster.reduce_bandwidth != unlimited;
  for (LinkId link = 0; link < cluster.links(); ++link) ++cables_at_[cluster.source(link)];
  for (const VertexId gpu : workload.gpus()) takes_part_[gpu] = true;
  for (const Job& job : workload.jobs) {
    computes_ = computes_ || job.program->computes();
    for (const Communication& communication : job.program->communications) {
      const auto* collective = std::get_if<Collective>(&communication);
      reduces_ = reduces_ || (collective != nullptr && reduces(collective->op));
    }
  }
}

std::optional<std::string_view> FaultEffects::why_none(const RankFault& fault) const {
  if (fault.window.duration == Duration{}) return "its duration is zero";
  if (fault.picks == 0 &&
      std::ranges::none_of(fault.gpus, [&](VertexId gpu) { return takes_part_[gpu]; })) {
    return "none of its GPUs takes part in the workload";
  }
  if (fault.cause().empty()) return "it has no delay, pause or slowdown";
  if (fault.cause() != "slow" || computes_) return std::nullopt;
  if (!reduces_) return "a slowdown lengthens reductions, and this workload has none";
  if (!reducing_takes_time_) {
    return "reductions take no time unless the node has a 'reduce_bandwidth'";
  }
  return std::nullopt;
}

std::optional<std::string_view> FaultEffects::why_none(const LinkFault& fault) const {
  if (fault.window.duration == Duration{}) return "its duration is zero";
  if (fault.cause().empty()) return "it leaves bandwidth, latency and jitter as they are";
  const auto is_unused = [&](LinkId link) {
    return is_idle(cluster_->source(link)) || is_idle(cluster_->target(link));
  };
  if (std::ranges::all_of(fault.links, is_unused)) return "no traffic can cross its links";
  return std::nullopt;
}

bool FaultEffects::is_idle(VertexId vertex) const {
  return !takes_part_[vertex] && cables_at_[vertex] == 1 && !cluster_->vertices[vertex].reduces;
}

}  // namespace collsim
