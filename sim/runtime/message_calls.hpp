#pragma once

#include <vector>

#include "sim/runtime/trial_context.hpp"

namespace collsim {

/// Runs calls with an event for every message. Nothing may be folded.
class MessageCalls {
 public:
  MessageCalls(const TrialContext& context, OpLog* log) : context_{context}, log_{log} {}

  void join(CollectiveCall& call, Rank member);
  void on_finish(TaskId task, Rank member);
  /// Starts the calls again whose plans have just been replaced.
  void restart();

  [[nodiscard]] std::int64_t calls() const { return calls_; }

  /// Whether any member joined later than it should have.
  [[nodiscard]] bool was_late() const { return was_late_; }

 private:
  struct Running {
    CollectiveCall* call = nullptr;  // none once all have left
    std::vector<bool> has_left;      // by member
    std::uint32_t staying = 0;
    Duration error{};
  };

  Running& start(CollectiveCall& call);

  const TrialContext& context_;
  OpLog* log_;
  std::vector<Running> tasks_;
  std::int64_t calls_ = 0;
  bool was_late_ = false;
};

}  // namespace collsim
