#pragma once

#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <utility>

namespace collsim {

/// What another thread sees of long work, and how it stops it.
struct Watch {
  std::atomic<double> done = 0;  // about 1 at the end
  std::atomic<bool> stop = false;
};

struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error{"interrupted"} {}
};

/// One piece of work's share of a watch. The default has no watch.
class Meter {
 public:
  Meter() = default;
  explicit Meter(Watch& watch) : watch_{&watch} {}

  [[nodiscard]] Meter part(double fraction) const {
    Meter smaller = *this;
    smaller.share_ *= fraction;
    return smaller;
  }

  /// Counts a fraction of this piece as done. Throws Interrupted once the watcher has said stop.
  void advance(double fraction) const {
    if (watch_ == nullptr) return;
    watch_->done.fetch_add(share_ * fraction, std::memory_order_relaxed);
    if (watch_->stop) throw Interrupted{};
  }

 private:
  Watch* watch_ = nullptr;
  double share_ = 1;
};

/// Counts equal steps, and troubles the watch only now and then.
class StepCounter {
 public:
  StepCounter() = default;
  StepCounter(Meter meter, double steps) : meter_{meter.part(steps > 0 ? 1 / steps : 0)} {}

  void count(std::int64_t steps) {
    untold_ += steps;
    if (untold_ > 100'000) tell();
  }
  void tell() { meter_.advance(static_cast<double>(std::exchange(untold_, 0))); }

 private:
  Meter meter_;
  std::int64_t untold_ = 0;
};

}  // namespace collsim
