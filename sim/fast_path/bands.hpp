#pragma once

#include <optional>
#include <vector>

#include "sim/fast_path/period.hpp"
#include "sim/fast_path/round.hpp"
#include "sim/fast_path/routed_schedule.hpp"

namespace collsim {

/// Connections that start and end in the same rounds, with equally many waits and the same kinds of
/// jitter. They lie side by side in the recurrence's arrays, so one loop serves them all.
struct Band {
  std::uint32_t first = 0;
  std::uint32_t size = 0;
  std::int64_t lag = 0;
  std::int64_t messages = 0;
  std::size_t waits = 0;      // that are no gates
  std::size_t first_tap = 0;  // then a row for each wait
  std::size_t first_key = 0;  // then a row for each source of jitter
};

/// A routed schedule laid out in arrays.
struct Bands {
  std::vector<Band> by_lag;
  std::vector<ConnectionId> connection_at;
  std::vector<std::uint32_t> place_of;
  std::vector<Tap> taps;
  std::vector<std::uint64_t> keys;
  History history;  // deep enough for every tap
};

/// A gate holds a connection's first message for another's last, so it is looked at only once.
inline bool is_gate(const RoutedSchedule& routed, const Wait& wait) {
  return wait.offset == routed.messages(wait.on) - 1;
}

/// Nothing where the waits fit no rounds, or reach too far back.
std::optional<Bands> bands_of(const RoutedSchedule& routed);

/// Deals messages into rounds: message k of a connection is worked out in round k + its lag, and
/// waits only for earlier rounds. Gives the least such lags, or nothing where a cycle of waits is
/// too tight for any.
std::optional<std::vector<std::int64_t>> lags_of(const RoutedSchedule& routed);

/// For an estimate, which can do with all connections starting together where there are no lags.
inline std::vector<std::int64_t> lags_or_zeros(const RoutedSchedule& routed) {
  return lags_of(routed).value_or(std::vector<std::int64_t>(routed.size()));
}

/// Whether a wait holds up any message at all.
inline bool ever_applies(const RoutedSchedule& routed, ConnectionId id, const Wait& wait) {
  return wait.offset < routed.messages(wait.on) && routed.messages(id) + wait.offset > 0;
}

}  // namespace collsim
