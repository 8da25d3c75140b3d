#pragma once

#include <span>
#include <string>

#include "reports/json.hpp"
#include "sim/studies/calibrate/calibration.hpp"

namespace collsim {

std::string calibration_verdict(const Calibration& calibration);
std::string calibration_text(std::span<const Bench> benches, const Calibration& calibration);
Json::Object calibration_json(std::span<const Bench> benches, const Calibration& calibration);

}  // namespace collsim
