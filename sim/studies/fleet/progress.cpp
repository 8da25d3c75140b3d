// With exponential failures of mean M, checkpoints that cost d after every t of work, restarts of R
// and instant repairs, work W takes on average
//
//   T = (W / t) M e^(R/M) (e^((t + d)/M) - 1)
//
// (Daly, "A higher order estimate of the optimum checkpoint interval for restart dumps", 2006).

#include "sim/studies/fleet/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/engine/meter.hpp"

namespace collsim {
namespace {

/// Daly's equation 37.
Seconds best_interval(Seconds stall, Seconds mean) {
  if (stall >= 2 * mean) return mean;
  const double root = std::sqrt(stall / (2 * mean));
  return 2 * mean * root * (1 + root / 3 + root * root / 9) - stall;
}

}  // namespace

JobProgress::JobProgress(Seconds work, Seconds step, double failures_per_s,
                         const Hardships& hardships, bool saves_at_the_end)
    : left_{work},
      interval_{std::max(work, Seconds{1e-12})},
      restart_{hardships.restart},
      saves_at_the_end_{saves_at_the_end} {
  constexpr double most_interruptions = 1e6;
  const Seconds mean{1 / failures_per_s};
  if (const auto& checkpoints = hardships.checkpoints;
      checkpoints && (checkpoints->every || failures_per_s > 0)) {
    has_checkpoints_ = true;
    stall_ = checkpoints->stall;
    lag_ = checkpoints->lag;
    const Seconds wanted =
        checkpoints->every ? *checkpoints->every : std::max(best_interval(stall_, mean), step);
    interval_ = std::min(std::max(wanted, lag_), interval_);  // one is written at a time
  }
  if (work / interval_ * std::exp((restart_ + lag_) / mean) *
          std::expm1((interval_ + stall_) / mean) <
      most_interruptions)
    return;
  throw Unfinished{fmt::format(
      "a job of {} would hardly ever finish: something fails under it every {}, and {}",
      to_text(work), to_text(mean),
      hardships.checkpoints ? "a restart and the work up to a checkpoint take too long for that"
                            : "it has no 'checkpoint'")};
}

std::optional<Seconds> JobProgress::checkpoint_interval() const {
  return has_checkpoints_ ? std::optional{interval_} : std::nullopt;
}

Seconds JobProgress::stalls() const {
  const double count = std::ceil(left_ / interval_ - 1e-9);
  return saves_at_the_end_ ? count * stall_ + lag_ : std::max(count - 1, 0.0) * stall_;
}

// A stall takes no longer for a slow fabric.
double JobProgress::slowness(Slowdowns stretch) const {
  return 1 + (stretch.placement * stretch.contention * stretch.damage - 1) *
                 (interval_ / (interval_ + stall_));
}

Seconds JobProgress::until_end(Slowdowns stretch) const {
  return restarting_ + std::max(left_ + stalls() - done_, Seconds{}) * slowness(stretch);
}

void JobProgress::run(Seconds time, Slowdowns stretch) {
  const Seconds restart = std::min(time, restarting_);
  restarting_ -= restart;
  ledger_[Use::restarts] += restart;
  const Seconds done = (time - restart) / slowness(stretch);
  done_ += done;
  const Seconds work = done * (interval_ / (interval_ + stall_));
  ledger_[Use::placement] += work * (stretch.placement - 1);
  ledger_[Use::contention] += work * stretch.placement * (stretch.contention - 1);
  ledger_[Use::damage] += work * stretch.placement * stretch.contention * (stretch.damage - 1);
}

void JobProgress::interrupt() {
  const double saved =
      std::min(std::floor(std::max(done_ - lag_, Seconds{}) / (interval_ + stall_)),
               std::floor(left_ / interval_));
  left_ -= saved * interval_;
  ledger_[Use::work] += saved * interval_;
  ledger_[Use::checkpoints] += saved * stall_;
  ledger_[Use::rework] += done_ - saved * (interval_ + stall_);
  done_ = {};
  restarting_ = restart_;
}

Ledger JobProgress::finish() {
  ledger_[Use::work] += left_;
  ledger_[Use::checkpoints] += stalls();
  return ledger_;
}

}  // namespace collsim
