#include "sim/fast_path/skew.hpp"

namespace collsim {

// The longest paths of lag(connection) >= lag(awaited) + offset + 1, by Bellman and Ford. Data runs
// from earlier connections to later ones and credits run back, so a few sweeps each way settle it.
std::optional<std::vector<std::int64_t>> lags_of(const RoutedSchedule& routed) {
  constexpr int most_sweeps = 64;
  std::vector<std::int64_t> lags(routed.size());
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    bool settled = true;
    for (ConnectionId step = 0; step < routed.size(); ++step) {
      const ConnectionId id = sweep % 2 == 0 ? step : routed.size() - 1 - step;
      for (const Wait& wait : routed.waits[id]) {
        const std::int64_t least = lags[wait.on] + wait.offset + 1;
        if (least <= lags[id] || !ever_applies(routed, id, wait)) continue;
        lags[id] = least;
        settled = false;
      }
    }
    if (settled) return lags;
  }
  return std::nullopt;
}

}  // namespace collsim
