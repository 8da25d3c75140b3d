#pragma once

#include "sim/engine/progress.hpp"
#include "sim/engine/unfinished.hpp"

namespace collsim {

/// Outages that come and go this often while nothing moves never leave a route open.
inline constexpr std::int64_t most_idle_changes = 10'000;

// Why a run cannot end, in words.

Unfinished cut_off(const Cluster& cluster, PlacedSchedule placed, ConnectionId connection,
                   LinkId broken);
/// Names a cycle of waits.
Unfinished deadlock(const Cluster& cluster, PlacedSchedule placed, const Progress& progress);
Unfinished lasts_too_long();

}  // namespace collsim
