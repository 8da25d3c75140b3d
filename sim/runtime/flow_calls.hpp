#pragma once

#include <memory>

#include "sim/runtime/rivalry.hpp"

namespace collsim {

/// The `calls` model. A call begins when its last member has joined, and is one flow that loads its
/// links at the mean rates of its profile:
///
///   end = last join + startup + sending + pauses + (lasts - sent) + a draw of its jitter
///
/// Sending takes the profile's `sent`, or longer where other flows hold it back. When the network
/// changes, the rest goes at the pace of its profile there. Members that receive nothing leave when
/// all is sent, and the others at the end.
///
/// With foresight, a call needs no events if no rival can start before it has ended. That changes
/// no time. All must outlive the result.
std::unique_ptr<CallTimer> flow_calls(const TrialSetup& setup, OnLeave on_leave, CallRoutes& routes,
                                      const Rivalry& rivalry, const Folding& folding,
                                      Foresight foresight = {});

}  // namespace collsim
