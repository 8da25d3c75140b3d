#pragma once

#include "sim/engine/progress.hpp"
#include "sim/engine/unfinished.hpp"

namespace collsim {

// Why a run cannot end, in words.

CutOff cut_off(const Cluster& cluster, const Schedule& schedule, StreamId stream, LinkId broken);
/// Names the ranks that never joined, or else a cycle of waits.
Unfinished deadlock(const Cluster& cluster, const Progress& progress);
Unfinished lasts_too_long();

}  // namespace collsim
