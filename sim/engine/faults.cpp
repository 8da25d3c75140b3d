#include "sim/engine/faults.hpp"

#include <algorithm>

namespace collsim {

bool Window::holds_at(Duration time) const {
  return time >= start && (time - start) % every < duration;
}

Duration Window::edge_after(Duration time) const {
  if (time < start) return start;
  const Duration into = (time - start) % every;
  const Duration next = into < duration ? duration : every;
  return next == never ? never : time - into + next;
}

std::string joined_causes(std::initializer_list<std::pair<std::string_view, bool>> causes) {
  std::string joined;
  for (const auto& [cause, applies] : causes) {
    if (applies) joined.append(joined.empty() ? "" : "+").append(cause);
  }
  return joined;
}

bool Faults::are_random() const {
  return std::ranges::any_of(links, &Distribution::varies, &LinkFault::jitter) ||
         std::ranges::any_of(ranks, [](const RankFault& fault) {
           return fault.draws_times() || fault.slowdowns.varies() || fault.picks > 0;
         });
}

std::vector<RankFault> drawn_for_trial(std::span<const RankFault> faults, const Draws& draws) {
  std::vector<RankFault> drawn;
  for (RankFault fault : faults) {
    auto candidates = std::exchange(fault.candidates, {});
    const std::uint32_t picks = std::exchange(fault.picks, 0);
    for (std::uint32_t taken = 0; taken < picks; ++taken) {
      const auto left = static_cast<std::uint32_t>(candidates.size() - taken);
      const std::uint32_t at = taken + pick(draws.of(Drawn::victim, fault.number, taken), left);
      std::swap(candidates[taken], candidates[at]);
      fault.gpus.insert(fault.gpus.end(), candidates[taken].begin(), candidates[taken].end());
    }
    const Distribution slowdowns = std::exchange(fault.slowdowns, {});
    if (slowdowns.is_zero()) {
      drawn.push_back(std::move(fault));
      continue;
    }
    for (const VertexId gpu : std::exchange(fault.gpus, {})) {
      const double luck = unit_interval(draws.of(Drawn::slowdown, fault.number, gpu));
      RankFault& own = drawn.emplace_back(fault);
      own.gpus = {gpu};
      own.slowdown = std::max(1.0, Seconds{slowdowns.quantile(luck)}.count());
    }
  }
  return drawn;
}

}  // namespace collsim
