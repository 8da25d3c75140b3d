#pragma once

#include <cstdint>
#include <span>

#include "sim/engine/draws.hpp"
#include "topologies/units.hpp"

namespace collsim {

// The recurrence's inner loops, each over a row of connections, and compiled for several
// processors.

/// Rows that are at most this long stay in the first-level cache from loop to loop.
inline constexpr std::size_t longest_row = 256;

/// Where a wait finds its time in the history.
struct Tap {
  std::uint32_t cell = 0;
  /// How many taps, from this one on, read neighbouring cells, as a ring's do.
  std::uint32_t run = 1;
};

/// ready = max(ready, the cell that lies `tap` after `origin`, wrapping round).
void await_cells(std::span<Duration> ready, const Tap* taps, std::uint32_t origin,
                 std::span<const Duration> cells);

/// Adds a delay from the sampler's table to each. Returns whether any sum is negative.
bool add_jitter(std::span<Duration> flights, const std::uint64_t* keys, std::int64_t draw,
                const Sampler& sampler);

/// Each array holds one value for each connection. That none overlap lets the loop be vectorised.
struct Sending {
  const Duration* __restrict on_wire;
  const Duration* __restrict flights;
  Duration* __restrict left;  // on entry, when the message may leave
  Duration* __restrict arrived;
  Duration* __restrict record_left;
  Duration* __restrict record_arrived;
};

void send_messages(std::size_t connections, Sending row);

}  // namespace collsim
