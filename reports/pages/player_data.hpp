#pragma once

#include "reports/json.hpp"
#include "sim/studies/playback/playback.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

/// As web/player/recording.js reads it.
Json::Object playback_json(const Playback& playback);

/// For `playerCard` of web/player/player_card.js. For a run that cannot be played, the reason.
Json player_data(const Scenario& scenario, const RunResult& result);

}  // namespace collsim
