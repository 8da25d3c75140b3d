#pragma once

#include "configs/document/document.hpp"
#include "sim/studies/diagnose/diagnosis.hpp"

namespace collsim {

/// The document of `scenario`, with what it takes to replay the diagnosis. With a `log`, it has
/// as many iterations, and the faults hold in the log's episodes.
Document diagnosed_scenario(Document document, const Scenario& scenario, const Diagnosis& diagnosis,
                            const std::optional<StepHistory>& log);

}  // namespace collsim
