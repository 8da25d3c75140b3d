#pragma once

#include <string>

#include "reports/json.hpp"
#include "sim/studies/diagnose/diagnosis.hpp"

namespace collsim {

std::string diagnosis_text(const Cluster& cluster, const Diagnosis& diagnosis);
Json::Object diagnosis_json(const Cluster& cluster, const Diagnosis& diagnosis);

/// "rank 3 (node0.gpu3) joins 2 ms late"
std::string hypothesis_in_words(const Cluster& cluster, const FaultHypothesis& hypothesis);

}  // namespace collsim
