#pragma once

#include "sim/runtime/plans.hpp"
#include "sim/workloads/trial.hpp"

namespace collsim {

/// Whether a trial times each message, and not each collective as one flow.
bool times_every_message(const Scenario& scenario, const Plans& plans, bool exact);

/// For a scenario of Jobs. Gives nothing if they outlast the deadline.
std::optional<Trial> run_jobs_trial(const Scenario& scenario, const Plans& plans, Network& network,
                                    const TrialOptions& options);

}  // namespace collsim
