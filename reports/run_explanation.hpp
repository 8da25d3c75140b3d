#pragma once

#include <string>

#include "reports/json.hpp"
#include "sim/studies/explanation.hpp"

namespace collsim {

/// A few plain sentences about a trial that took `time`.
std::string verdict_text(const Cluster& cluster, const Explanation& explanation, Seconds time);
/// The tables behind them.
std::string explanation_text(const Cluster& cluster, const Explanation& explanation, Seconds time);
Json::Object explanation_json(const Cluster& cluster, const Explanation& explanation);

}  // namespace collsim
