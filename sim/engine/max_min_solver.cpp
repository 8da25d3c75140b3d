#include "sim/engine/max_min_solver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace collsim {
namespace {

constexpr double not_full = unlimited.bytes_per_second;

}  // namespace

MaxMinSolver::MaxMinSolver(std::span<const Bandwidth> capacities)
    : capacities_{capacities}, links_(capacities.size()) {}

bool MaxMinSolver::may_be_unfair(LinkId id) const {
  const Link& link = links_[id];
  return link.level != not_full || link.load > capacities_[id].bytes_per_second * (1 + rounding);
}

void MaxMinSolver::shift_load(const Crossing& crossing, double rate_change) {
  Link& link = links_[crossing.link];
  link.load += crossing.weight * rate_change;
  if (!link.queued && may_be_unfair(crossing.link)) {
    link.queued = true;
    queue_.push_back(crossing.link);
  }
}

void MaxMinSolver::report(FlowId id) {
  if (!std::exchange(flows_[id].reported, true)) changed_.push_back(id);
}

void MaxMinSolver::start(FlowId id, std::span<const Load> loads, Bandwidth top_rate,
                         const InFlight& /*in_flight*/) {
  if (id >= flows_.size()) flows_.resize(id + 1);
  Flow& flow = flows_[id];
  flow.top_rate = flow.rate = top_rate.bytes_per_second;
  for (const Load& load : loads) flow.rate = std::min(flow.rate, links_[load.link].level);
  flow.crossings.clear();
  for (const Load& load : loads) {
    auto& users = links_[load.link].users;
    const auto position = static_cast<std::uint32_t>(users.size());
    users.push_back({id, static_cast<std::uint32_t>(flow.crossings.size()), load.fraction});
    shift_load(flow.crossings.emplace_back(Crossing{load.link, position, load.fraction}),
               flow.rate);
  }
  report(id);
}

void MaxMinSolver::stop(FlowId id) {
  const Flow& flow = flows_[id];
  for (const Crossing& crossing : flow.crossings) {
    Link& link = links_[crossing.link];
    const User moved = link.users.back();
    link.users[crossing.position] = moved;
    flows_[moved.flow].crossings[moved.crossing].position = crossing.position;
    link.users.pop_back();
    if (link.users.empty()) {
      link.level = not_full;
      link.load = 0;
    } else {
      shift_load(crossing, -flow.rate);
    }
  }
}

std::span<const FlowId> MaxMinSolver::settle() {
  // NOLINTNEXTLINE(modernize-loop-convert): refilling lengthens the queue.
  for (std::size_t next = 0; next < queue_.size(); ++next) {
    const LinkId id = queue_[next];
    if (may_be_unfair(id)) refill(id);
    links_[id].queued = false;
  }
  queue_.clear();
  std::swap(changed_, settled_);
  changed_.clear();
  for (const FlowId id : settled_) flows_[id].reported = false;
  return settled_;
}

void MaxMinSolver::refill(LinkId id) {
  Link& link = links_[id];
  link.level = not_full;
  demands_.resize(std::max(demands_.size(), link.users.size()));
  double wanted = 0;
  for (std::size_t position = 0; position < link.users.size(); ++position) {
    const Flow& flow = flows_[link.users[position].flow];
    double demand = flow.top_rate;
    for (const Crossing& other : flow.crossings)
      demand = std::min(demand, links_[other.link].level);
    demands_[position] = demand;
    wanted += link.users[position].weight * demand;
  }
  const double capacity = capacities_[id].bytes_per_second;
  if (wanted > capacity * (1 + rounding)) link.level = water_level(link, capacity);

  for (std::size_t position = 0; position < link.users.size(); ++position) {
    Flow& flow = flows_[link.users[position].flow];
    const double rate = std::min(demands_[position], link.level);
    const double change = rate - flow.rate;
    if (std::abs(change) <= rate * rounding) continue;
    flow.rate = rate;
    report(link.users[position].flow);
    for (const Crossing& crossing : flow.crossings) shift_load(crossing, change);
  }
  link.load = std::min(wanted, capacity);
}

// Flows that want less than the level leave the rest to the others, which raises it.
double MaxMinSolver::water_level(const Link& link, double capacity) const {
  for (double level = -1;;) {
    double left = capacity;
    double sharers = 0;
    for (std::size_t position = 0; position < link.users.size(); ++position) {
      const bool content = demands_[position] <= level;
      left -= content ? link.users[position].weight * demands_[position] : 0;
      sharers += content ? 0 : link.users[position].weight;
    }
    if (sharers == 0 || left / sharers <= level) return level;
    level = left / sharers;
  }
}

}  // namespace collsim
