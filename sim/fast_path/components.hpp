#pragma once

#include "sim/fast_path/routed_schedule.hpp"

namespace collsim {

/// Connections that wait for no others and share no link with them, as a channel's do.
struct Component {
  RoutedSchedule routed;
  std::vector<ConnectionId> members;  // in the whole
};

/// Cuts a large schedule into components, which are timed one by one so that each stays in the
/// processor's cache. Small ones are kept together. None where there is nothing to gain.
std::vector<Component> components_of(const RoutedSchedule& routed);

}  // namespace collsim
