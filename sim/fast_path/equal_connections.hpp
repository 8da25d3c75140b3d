#pragma once

#include <span>
#include <vector>

#include "sim/fast_path/routed_schedule.hpp"

namespace collsim {

/// A routed schedule with one connection for each class of another's connections.
struct Folded {
  RoutedSchedule routed;
  std::vector<ConnectionId> class_of;
  std::vector<ConnectionId> first_member;
};

/// Merges the connections that nothing can tell apart: equal in sizes, rate, latency and start,
/// without jitter, waiting on equal connections and sharing equal links with equal others. A link
/// that is left with one connection becomes a ceiling on its rate.
Folded fold(const RoutedSchedule& routed, std::span<const ConnectionStart> starts);

/// Connections that wait for no others and share no link with them, as a channel's do.
struct Component {
  RoutedSchedule routed;
  std::vector<ConnectionId> members;  // in the whole
};

/// Cuts a large schedule into components, which are timed one by one so that each stays in the
/// processor's cache. Small ones are kept together. None where there is nothing to gain.
std::vector<Component> components_of(const RoutedSchedule& routed);

}  // namespace collsim
