#pragma once

#include <exception>
#include <optional>
#include <vector>

#include "sim/runtime/solo_runs.hpp"
#include "sim/runtime/trial.hpp"
#include "sim/runtime/trial_context.hpp"

namespace collsim {

/// One run of a trial, for which it is settled which groups send every message.
struct Attempt {
  std::optional<Trial> trial;  // none if it stalled or was overdue
  std::exception_ptr stall;
  std::vector<bool> inexact;  // by group: whether its whole calls may differ from their messages
};

/// `by_messages` is by group. The network must be at the start of the trial.
Attempt run_attempt(const TrialSetup& setup, SoloRuns& solo_runs,
                    const std::vector<bool>& by_messages, const TrialOptions& options);

}  // namespace collsim
