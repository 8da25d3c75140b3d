#pragma once

#include <map>

#include "sim/studies/replay/causes.hpp"

namespace collsim {

/// What one rank's flight recorder held when its job hung.
struct FlightDump {
  struct Call {
    std::string group;
    std::int64_t number = 0;  // of a collective, within its group
    std::string name;
    std::optional<std::int64_t> peer;  // of a send or a receive: a global rank
    bool has_ended = false;
  };
  struct Group {
    std::string role;
    std::vector<std::int64_t> ranks;
  };

  std::vector<Call> calls;  // oldest first
  std::map<std::string, Group> groups;
};

using FlightDumps = std::map<std::int64_t, FlightDump>;  // by rank

/// Where a chain of waits ends.
struct Hang {
  /// `missing` or `untraced`, or `network` where all have joined.
  Cause::Kind kind = Cause::Kind::missing;
  std::vector<std::int64_t> ranks;
  FlightDump::Call call;              // that waits for them
  std::string role;                   // of its group
  std::vector<std::int64_t> waiting;  // for them, at first or second hand
  bool is_cycle = false;              // the ranks wait for each other
};

/// None if every call has ended.
std::vector<Hang> find_hangs(const FlightDumps& dumps);

}  // namespace collsim
