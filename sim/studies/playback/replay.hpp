#pragma once

#include "sim/studies/playback/playback.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

inline constexpr Rank most_played_ranks = 16;
inline constexpr std::int64_t most_played_elements = 256;

/// Throws InvalidConfig, which names the limit, unless the workload is one small collective.
void require_playable(const Workload& workload);

/// The first iteration of the trial that `result` describes. Throws InvalidConfig as above, and for
/// a collective that failed its check. Of one that started anew on another tree, it is the last
/// try.
Playback play_back(const Scenario& scenario, const RunResult& result);

}  // namespace collsim
