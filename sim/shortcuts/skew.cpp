#include "sim/shortcuts/skew.hpp"

namespace collsim {

// The longest paths of lag(line) >= lag(awaited) + offset + 1, by Bellman and Ford. Data runs from
// earlier lines to later ones and credits run back, so a few sweeps each way settle it.
std::optional<std::vector<std::int64_t>> lags_of(const Circuit& circuit) {
  constexpr int most_sweeps = 64;
  std::vector<std::int64_t> lags(circuit.size());
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    bool settled = true;
    for (StreamId step = 0; step < circuit.size(); ++step) {
      const StreamId id = sweep % 2 == 0 ? step : circuit.size() - 1 - step;
      for (const Wait& wait : circuit.waits[id]) {
        const std::int64_t least = lags[wait.on] + wait.offset + 1;
        if (least <= lags[id] || !ever_applies(circuit, id, wait)) continue;
        lags[id] = least;
        settled = false;
      }
    }
    if (settled) return lags;
  }
  return std::nullopt;
}

}  // namespace collsim
