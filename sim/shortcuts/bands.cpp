#include "sim/shortcuts/bands.hpp"

#include <algorithm>
#include <map>

#include "sim/shortcuts/skew.hpp"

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
  Bander(const Circuit& circuit, std::vector<std::int64_t> lags)
      : circuit_{circuit}, lags_{std::move(lags)} {}

  std::optional<Bands> lay_out() && {
    std::map<BandShape, std::vector<StreamId>> members;
    std::int64_t depth = 2;
    for (StreamId id = 0; id < circuit_.size(); ++id) {
      BandShape shape{lags_[id], circuit_.messages(id)};
      each_running_wait(id, [&](const Wait& wait) {
        ++shape.waits;
        depth = std::max(depth, age(id, wait) + 1);
      });
      // The address only orders bands, which no result depends on.
      for (const Noise& noise : circuit_.noise[id]) {
        shape.samplers = hash_of(shape.samplers, reinterpret_cast<std::uintptr_t>(noise.sampler));
      }
      members[shape].push_back(id);
    }
    if (depth > most_history_cells / 2 / std::max<std::int64_t>(circuit_.size(), 1)) {
      return std::nullopt;
    }
    bands_.history = {circuit_.size(), static_cast<std::uint32_t>(depth)};
    bands_.place_of.resize(circuit_.size());
    for (const auto& [shape, lines] : members) place(shape, lines);
    for (Band& band : bands_.by_lag) connect(band);
    return std::move(bands_);
  }

 private:
  template <class Visit>
  void each_running_wait(StreamId id, const Visit& visit) const {
    for (const Wait& wait : circuit_.waits[id]) {
      if (ever_applies(circuit_, id, wait) && !is_gate(circuit_, wait)) visit(wait);
    }
  }

  /// How many rounds ago the awaited message was worked out.
  [[nodiscard]] std::int64_t age(StreamId id, const Wait& wait) const {
    return lags_[id] - lags_[wait.on] - wait.offset;
  }

  void place(const BandShape& shape, const std::vector<StreamId>& lines) {
    bands_.by_lag.push_back({.first = static_cast<std::uint32_t>(bands_.line_at.size()),
                             .size = static_cast<std::uint32_t>(lines.size()),
                             .lag = shape.lag,
                             .messages = shape.messages,
                             .waits = shape.waits});
    for (const StreamId id : lines) {
      bands_.place_of[id] = static_cast<std::uint32_t>(bands_.line_at.size());
      bands_.line_at.push_back(id);
    }
  }

  void connect(Band& band) {
    const std::size_t noises = circuit_.noise[bands_.line_at[band.first]].size();
    band.first_tap = bands_.taps.size();
    band.first_key = bands_.keys.size();
    bands_.taps.resize(band.first_tap + band.waits * band.size);
    bands_.keys.resize(band.first_key + noises * band.size);
    for (std::size_t column = 0; column < band.size; ++column) {
      const StreamId id = bands_.line_at[band.first + column];
      std::size_t row = 0;
      each_running_wait(id, [&](const Wait& wait) {
        bands_.taps[band.first_tap + row++ * band.size + column] = bands_.history.tap(
            bands_.place_of[wait.on], wait.until, static_cast<std::uint32_t>(age(id, wait)));
      });
      for (row = 0; row < noises; ++row) {
        bands_.keys[band.first_key + row * band.size + column] = circuit_.noise[id][row].key;
      }
    }
  }

  const Circuit& circuit_;
  std::vector<std::int64_t> lags_;
  Bands bands_;
};

}  // namespace

std::optional<Bands> bands_of(const Circuit& circuit) {
  auto lags = lags_of(circuit);
  if (!lags) return std::nullopt;
  return Bander{circuit, std::move(*lags)}.lay_out();
}

}  // namespace collsim
