#pragma once

#include "sim/studies/fleet/hardships.hpp"

namespace collsim {

/// How many times as long a job's steps take, with each cause on top of those before it.
struct Slowdowns {
  double placement = 1;
  double contention = 1;
  double damage = 1;
};

/// One job's way through its work, its checkpoints and its restarts.
class JobProgress {
 public:
  /// `failures_per_s` are those that interrupt it. Throws Unfinished where they would never let it
  /// end.
  JobProgress(Seconds work, Seconds step, double failures_per_s, const Hardships& hardships,
              bool saves_at_the_end);

  [[nodiscard]] std::optional<Seconds> checkpoint_interval() const;
  /// Were nothing to change.
  [[nodiscard]] Seconds until_end(Slowdowns stretch) const;

  void run(Seconds time, Slowdowns stretch);
  void stand(Seconds time) { ledger_[Use::repairs] += time; }
  /// Back to the last checkpoint that is safe.
  void interrupt();
  Ledger finish();

 private:
  [[nodiscard]] Seconds stalls() const;
  [[nodiscard]] double slowness(Slowdowns stretch) const;

  Seconds left_;      // of its work, at its last restart
  Seconds interval_;  // of work between checkpoints
  Seconds stall_{};
  Seconds lag_{};
  Seconds restart_;
  bool saves_at_the_end_;
  bool has_checkpoints_ = false;
  Seconds done_{};  // since then: work and stalls, at full speed
  Seconds restarting_{};
  Ledger ledger_;
};

}  // namespace collsim
