#pragma once

#include <functional>
#include <span>
#include <vector>

#include "sim/runtime/op_log.hpp"

namespace collsim {

/// One call of a group, from its first member's joining to its last's leaving.
struct CollectiveCall {
  PlanId plan = no_plan;
  std::uint32_t group = 0;  // a class
  std::int64_t series = 0;  // tells its jitter from that of other calls
  std::span<const std::uint32_t> member_slots;
  std::vector<Duration> joins;  // by slot; `never` until it comes
  std::uint32_t absent = 0;
  Duration last_join{};
  std::uint32_t task = 0;  // the engine's, where it runs message by message
  CallRecord* record = nullptr;

  [[nodiscard]] Duration join_of(Rank member) const { return joins[member_slots[member]]; }
};

/// The call has the slot's time already, which may lie ahead.
using OnJoin = std::function<void(CollectiveCall& call, std::uint32_t slot)>;

/// `error` estimates how far the call itself puts `end` from the time of every message. The call is
/// gone once its last slot has left.
using OnLeave =
    std::function<void(CollectiveCall& call, std::uint32_t slot, Duration end, Duration error)>;

}  // namespace collsim
