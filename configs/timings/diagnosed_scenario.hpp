#pragma once

#include "configs/document/document.hpp"
#include "sim/studies/diagnose/diagnosis.hpp"

namespace collsim {

/// The document of `scenario`, with what it takes to replay the diagnosis.
Document diagnosed_scenario(Document document, const Scenario& scenario,
                            const Diagnosis& diagnosis);

}  // namespace collsim
