#pragma once

#include <string>

#include "reports/json.hpp"
#include "sim/studies/explain/explanation.hpp"

namespace collsim {

/// The tables of a trial that took `time`.
std::string explanation_text(const Cluster& cluster, const Explanation& explanation, Seconds time);
Json::Object explanation_json(const Cluster& cluster, const Explanation& explanation);

/// "node0.gpu3, rank 3 (joins late)"
std::string accusation(const Cluster& cluster, const Blame& blame);
std::string why_no_log();

/// For a table, and for a sentence.
std::string_view spending_label(Spent kind);
std::string_view spending_phrase(Spent kind);

}  // namespace collsim
