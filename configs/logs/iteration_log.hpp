#pragma once

#include "configs/values/numbers.hpp"
#include "sim/studies/replay/step_history.hpp"

namespace collsim {

/// 0 where the line has none.
double number_after(std::string_view label, std::string_view line);

/// Adds the steps in a log of Megatron or torchtitan, whatever stands around its lines. Those
/// below the `full_batch`, by default the last line's, are left out. False where it has none.
/// Throws BadInput.
bool read_logged_steps(const std::string& text, const Location& file, std::vector<StepTime>& steps,
                       double full_batch = 0);

}  // namespace collsim
