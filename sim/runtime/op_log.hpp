#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "sim/engine/message_log.hpp"
#include "sim/runtime/folding.hpp"
#include "sim/runtime/job_times.hpp"
#include "sim/runtime/plans.hpp"

namespace collsim {

inline constexpr std::uint32_t no_op = ~0U;

/// One operation of one rank. It was ready when the one that it waited for ended.
struct OpRecord {
  Duration start{};  // later than ready only after a pause
  Duration end{};
  std::uint32_t waited_for = no_op;  // none for the start of the iteration
  std::uint32_t call = 0;            // unless it computes
};

struct IterationLog {
  std::vector<OpRecord> ops;
  Duration end{};
  std::uint32_t last = no_op;  // to end
};

struct RankLog {
  std::vector<IterationLog> iterations;
  std::vector<Activity> activities;
};

/// The messages of one call under one plan.
struct LoggedMessages {
  PlanId plan = no_plan;
  MessageLog times;
};

struct CallRecord {
  PlanId plan = no_plan;     // under which it ended; none for a barrier
  std::uint32_t group = 0;   // a class
  std::size_t first_op = 0;  // in `OpLog::call_ops`
  Duration shared{};         // lost to other calls, where it ran whole
  const MessageLog* messages = nullptr;
};

// Each takes some 50 bytes.
inline constexpr std::int64_t most_logged_messages = 4'000'000;
inline constexpr std::int64_t most_logged_ops = 80'000'000;

/// What every simulated rank did in one trial. It has no ranks past `most_logged_ops`.
struct OpLog {
  bool keeps_messages = false;  // which turns the fast paths off

  std::shared_ptr<const Folding> folding;
  std::vector<RankLog> ranks;
  std::deque<CallRecord> calls;
  std::vector<std::uint32_t> call_ops;  // of each call's slots
  std::deque<LoggedMessages> messages;  // of calls that were cut short too
};

}  // namespace collsim
