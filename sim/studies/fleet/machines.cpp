#include "sim/studies/fleet/machines.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace collsim {

Machines::Machines(const FloorPlan& plan, std::int64_t spares,
                   const std::vector<std::uint32_t>& in_use)
    : plan_{plan},
      machine_at_(plan.gpus.size()),
      pool_of_{plan.pool_of},
      outages_(plan.gpus.size() + spares),
      spare_(std::ranges::max(plan.pool_of) + 1) {
  std::iota(machine_at_.begin(), machine_at_.end(), 0);
  node_of_ = machine_at_;
  for (std::int64_t spare = 0; spare < spares; ++spare) {
    spare_[pool_of_.emplace_back(in_use[spare % in_use.size()])].push_back(node_of_.size());
    node_of_.push_back(none);
  }
}

void Machines::move(std::uint32_t machine, std::uint32_t node) {
  if (const std::uint32_t old = std::exchange(node_of_[machine], node); old != none) {
    machine_at_[old] = none;
    vacant_.push_back(old);
  }
  if (node == none) return;
  machine_at_[node] = machine;
  std::erase(vacant_, node);
}

std::optional<std::uint32_t> Machines::take_down(std::uint32_t machine) {
  if (outages_[machine]++ > 0) return std::nullopt;
  const std::uint32_t node = node_of_[machine];
  if (node == none) std::erase(spare_[pool_of_[machine]], machine);
  move(machine, none);
  return node == none ? std::nullopt : std::optional{node};
}

void Machines::bring_back(std::uint32_t machine) {
  if (--outages_[machine] == 0) spare_[pool_of_[machine]].push_back(machine);
}

void Machines::fill(const std::function<bool(std::uint32_t)>& is_held,
                    const std::function<void(std::uint32_t)>& changed) {
  if (vacant_.empty()) return;
  std::vector<std::uint32_t> waiting = vacant_;
  std::ranges::stable_partition(waiting, is_held);
  std::vector<bool> has_no_idle(spare_.size());
  for (const std::uint32_t node : waiting) {
    const std::uint32_t pool = plan_.pool_of[node];
    if (!spare_[pool].empty()) {
      move(spare_[pool].back(), node);
      spare_[pool].pop_back();
      changed(node);
    } else if (is_held(node) && !has_no_idle[pool]) {
      std::uint32_t idle = none;
      for (std::uint32_t end = machine_at_.size(); end > 0 && idle == none; --end) {
        const std::uint32_t other = end - 1;
        if (plan_.pool_of[other] == pool && !is_vacant(other) && !is_held(other)) idle = other;
      }
      has_no_idle[pool] = idle == none;
      if (idle == none) continue;
      move(machine_at_[idle], node);
      changed(idle);
      changed(node);
    }
  }
}

}  // namespace collsim
