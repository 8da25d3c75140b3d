#include "sim/fast_path/bands.hpp"

#include <algorithm>
#include <map>

namespace collsim {
namespace {

constexpr std::int64_t most_history_cells = std::int64_t{1} << 27;

struct BandShape {
  std::int64_t lag = 0;
  std::int64_t messages = 0;
  std::size_t waits = 0;
  std::uint64_t samplers = 0;  // hashed

  friend auto operator<=>(const BandShape&, const BandShape&) = default;
};

class Bander {
 public:
  Bander(const RoutedSchedule& routed, std::vector<std::int64_t> lags)
      : routed_{routed}, lags_{std::move(lags)} {}

  std::optional<Bands> lay_out() && {
    std::map<BandShape, std::vector<ConnectionId>> members;
    std::int64_t depth = 2;
    for (ConnectionId id = 0; id < routed_.size(); ++id) {
      BandShape shape{lags_[id], routed_.messages(id)};
      each_running_wait(id, [&](const Wait& wait) {
        ++shape.waits;
        depth = std::max(depth, age(id, wait) + 1);
      });
      // The address only orders bands, which no result depends on.
      for (const Noise& noise : routed_.noise[id]) {
        shape.samplers = hash_of(shape.samplers, reinterpret_cast<std::uintptr_t>(noise.sampler));
      }
      members[shape].push_back(id);
    }
    if (depth > most_history_cells / 2 / std::max<std::int64_t>(routed_.size(), 1)) {
      return std::nullopt;
    }
    bands_.history = {routed_.size(), static_cast<std::uint32_t>(depth)};
    bands_.place_of.resize(routed_.size());
    for (const auto& [shape, connections] : members) place(shape, connections);
    for (Band& band : bands_.by_lag) connect(band);
    // A run ends with its row of the history, so that it never wraps round.
    std::vector<Tap>& taps = bands_.taps;
    for (std::size_t at = taps.size(); at-- > 1;) {
      if (taps[at].cell == taps[at - 1].cell + 1 && taps[at].cell % routed_.size() != 0)
        taps[at - 1].run += taps[at].run;
    }
    return std::move(bands_);
  }

 private:
  template <class Visit>
  void each_running_wait(ConnectionId id, const Visit& visit) const {
    for (const Wait& wait : routed_.waits[id]) {
      if (ever_applies(routed_, id, wait) && !is_gate(routed_, wait)) visit(wait);
    }
  }

  /// How many rounds ago the awaited message was worked out.
  [[nodiscard]] std::int64_t age(ConnectionId id, const Wait& wait) const {
    return lags_[id] - lags_[wait.on] - wait.offset;
  }

  void place(const BandShape& shape, const std::vector<ConnectionId>& connections) {
    bands_.by_lag.push_back({.first = static_cast<std::uint32_t>(bands_.connection_at.size()),
                             .size = static_cast<std::uint32_t>(connections.size()),
                             .lag = shape.lag,
                             .messages = shape.messages,
                             .waits = shape.waits});
    for (const ConnectionId id : connections) {
      bands_.place_of[id] = static_cast<std::uint32_t>(bands_.connection_at.size());
      bands_.connection_at.push_back(id);
    }
  }

  void connect(Band& band) {
    const std::size_t noises = routed_.noise[bands_.connection_at[band.first]].size();
    band.first_tap = bands_.taps.size();
    band.first_key = bands_.keys.size();
    bands_.taps.resize(band.first_tap + band.waits * band.size);
    bands_.keys.resize(band.first_key + noises * band.size);
    for (std::size_t column = 0; column < band.size; ++column) {
      const ConnectionId id = bands_.connection_at[band.first + column];
      std::size_t row = 0;
      each_running_wait(id, [&](const Wait& wait) {
        bands_.taps[band.first_tap + row++ * band.size + column].cell = bands_.history.tap(
            bands_.place_of[wait.on], wait.until, static_cast<std::uint32_t>(age(id, wait)));
      });
      for (row = 0; row < noises; ++row) {
        bands_.keys[band.first_key + row * band.size + column] = routed_.noise[id][row].key;
      }
    }
  }

  const RoutedSchedule& routed_;
  std::vector<std::int64_t> lags_;
  Bands bands_;
};

}  // namespace

std::optional<Bands> bands_of(const RoutedSchedule& routed) {
  auto lags = lags_of(routed);
  if (!lags) return std::nullopt;
  return Bander{routed, std::move(*lags)}.lay_out();
}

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
