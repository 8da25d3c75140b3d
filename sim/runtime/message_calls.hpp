#pragma once

#include <memory>

#include "sim/runtime/call_timer.hpp"

namespace collsim {

/// The `messages` model, with an event for every one. Each slot must be one member.
std::unique_ptr<CallTimer> message_calls(const TrialSetup& setup, OnLeave on_leave, OpLog* log);

/// The `messages` model on the fast path, which gives the times of the events. It is for a workload
/// of one collective whose calls meet nothing, on a network that does not change: otherwise null.
std::unique_ptr<CallTimer> lone_calls(const TrialSetup& setup, const OnLeave& on_leave);

}  // namespace collsim
