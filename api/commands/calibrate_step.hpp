#pragma once

#include "api/experiment.hpp"
#include "api/outputs.hpp"
#include "api/reply.hpp"
#include "configs/values/field.hpp"

namespace collsim {

/// Fits a training scenario's compute to one measured step, and writes it to `output`.
CalibrateAnswer fit_to_step(const Document& document, const Field& step_time,
                            const CalibrateRequest& request,
                            const std::optional<OutputFile>& output, Reply reply);

}  // namespace collsim
