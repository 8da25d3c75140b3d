#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

#include "topologies/jagged.hpp"

namespace collsim {

struct WaitOrder {
  std::vector<std::uint32_t> sequence;
  /// Where the sequence is incomplete: each of these waits for the next, and the last for the
  /// first.
  std::vector<std::uint32_t> cycle;
};

/// The numbers below `count`, each after all of `awaited_by(number)`, and otherwise lowest first.
template <class AwaitedBy>
WaitOrder in_wait_order(std::size_t count, const AwaitedBy& awaited_by) {
  const auto waiters = Jagged<std::uint32_t>::filed(count, [&](const auto& file) {
    for (std::uint32_t item = 0; item < count; ++item) {
      for (const std::uint32_t awaited : awaited_by(item)) file(awaited, item);
    }
  });
  std::vector<std::size_t> unmet(count);
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> ready;
  for (std::uint32_t item = 0; item < count; ++item) {
    unmet[item] = awaited_by(item).size();
    if (unmet[item] == 0) ready.push(item);
  }

  WaitOrder order;
  while (!ready.empty()) {
    const std::uint32_t item = order.sequence.emplace_back(ready.top());
    ready.pop();
    for (const std::uint32_t waiter : waiters[item]) {
      if (--unmet[waiter] == 0) ready.push(waiter);
    }
  }
  if (order.sequence.size() == count) return order;

  // Each that is left waits for another that is, so following the waits comes round.
  const auto is_stuck = [&](std::uint32_t item) { return unmet[item] > 0; };
  std::uint32_t at = 0;
  while (!is_stuck(at)) ++at;
  for (std::vector<bool> seen(count); !seen[at];) {
    seen[at] = true;
    order.cycle.push_back(at);
    for (const std::uint32_t awaited : awaited_by(order.cycle.back())) {
      if (is_stuck(awaited)) at = awaited;
    }
  }
  order.cycle.erase(order.cycle.begin(), std::ranges::find(order.cycle, at));
  return order;
}

}  // namespace collsim
