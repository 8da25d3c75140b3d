#pragma once

#include "sim/engine/progress.hpp"
#include "sim/engine/unfinished.hpp"

namespace collsim {

/// Outages that come and go this often while nothing moves never leave a route open.
inline constexpr std::int64_t most_idle_changes = 10'000;

// Why a run cannot end, in words.

CutOff cut_off(const Cluster& cluster, const Schedule& schedule, ConnectionId connection,
               LinkId broken);
/// Names the ranks that never joined, or else a cycle of waits.
[[noreturn]] void report_deadlock(const Cluster& cluster, const Progress& progress);
Unfinished lasts_too_long();

}  // namespace collsim
