#pragma once

#include <string>

#include "reports/json.hpp"
#include "sim/studies/diagnose/diagnosis.hpp"

namespace collsim {

std::string diagnosis_text(const Cluster& cluster, const Diagnosis& diagnosis);
Json::Object diagnosis_json(const Cluster& cluster, const Diagnosis& diagnosis);

}  // namespace collsim
