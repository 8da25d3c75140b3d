#pragma once

#include <memory>

#include "sim/runtime/call_timer.hpp"

namespace collsim {

/// The `messages` model, with an event for every one. Each slot must be one member.
std::unique_ptr<CallTimer> message_calls(const TrialSetup& setup, OnLeave on_leave, OpLog* log);

}  // namespace collsim
