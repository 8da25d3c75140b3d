#pragma once

#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <utility>

namespace collsim {

struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error{"interrupted"} {}
};

/// One piece of work's share of the progress that another thread watches, and may stop. The default
/// has no watcher.
class Meter {
 public:
  Meter() = default;
  Meter(std::atomic<double>& done, const std::atomic<bool>& stop) : done_{&done}, stop_{&stop} {}

  [[nodiscard]] Meter part(double fraction) const {
    Meter smaller = *this;
    smaller.share_ *= fraction;
    return smaller;
  }

  /// Counts a fraction of this piece as done. Throws Interrupted once the watcher has said stop.
  void advance(double fraction) const {
    if (done_ == nullptr) return;
    done_->fetch_add(share_ * fraction, std::memory_order_relaxed);
    check();
  }
  /// Throws as `advance` does, and is cheap enough for an inner loop.
  void check() const {
    if (stop_ != nullptr && stop_->load(std::memory_order_relaxed)) throw Interrupted{};
  }

 private:
  std::atomic<double>* done_ = nullptr;
  const std::atomic<bool>* stop_ = nullptr;
  double share_ = 1;
};

/// Counts equal steps, and troubles the meter only now and then.
class StepCounter {
 public:
  StepCounter() = default;
  StepCounter(Meter meter, double steps) : meter_{meter.part(steps > 0 ? 1 / steps : 0)} {}

  void count(std::int64_t steps) {
    untold_ += steps;
    if (untold_ > 100'000) tell();
  }
  void check() const { meter_.check(); }
  void tell() { meter_.advance(static_cast<double>(std::exchange(untold_, 0))); }

 private:
  Meter meter_;
  std::int64_t untold_ = 0;
};

/// The scenario is valid but cannot finish. The message names who is cut off or who waits.
struct Unfinished : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace collsim
