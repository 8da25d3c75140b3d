#include "sim/fast_path/period.hpp"

#include <utility>

namespace collsim {

PeriodFinder::PeriodFinder(const History& history, std::vector<std::uint32_t> connections)
    : history_{history}, connections_{std::move(connections)}, gains_(connections_.size()) {
  take_snapshot();
}

// Without jitter a message arrives a fixed time after it leaves, so arrivals are the whole state.
void PeriodFinder::take_snapshot() {
  snapshot_.clear();
  for (const std::uint32_t connection : connections_) {
    for (std::uint32_t age = 0; age < history_.depth(); ++age) {
      snapshot_.push_back(history_.at(connection, Until::arrived, age));
    }
  }
  rounds_since_ = 0;
}

Duration PeriodFinder::gain(std::size_t index, std::uint32_t age) const {
  return history_.at(connections_[index], Until::arrived, age) -
         snapshot_[index * history_.depth() + age];
}

// A disturbance travels little in a round, so the search starts where it last ended.
bool PeriodFinder::gains_are_even() {
  for (std::size_t step = 0; step < connections_.size(); ++step) {
    --allowance_;
    for (std::uint32_t age = 1; age < history_.depth(); ++age) {
      if (gain(last_uneven_, age) != gain(last_uneven_, 0)) return false;
    }
    if (++last_uneven_ == connections_.size()) last_uneven_ = 0;
  }
  return true;
}

std::optional<std::int64_t> PeriodFinder::observe() {
  ++rounds_since_;
  // Looking must cost much less than the rounds themselves.
  allowance_ += 2 + std::ssize(connections_) / 64 / history_.depth();
  const bool even = (allowance_ > 0 || rounds_since_ == period_) && gains_are_even();
  if (!even && rounds_since_ < patience_) return std::nullopt;
  bool repeats = even && rounds_since_ == period_;
  for (std::size_t index = 0; even && index < connections_.size(); ++index) {
    repeats = std::exchange(gains_[index], gain(index, 0)) == gain(index, 0) && repeats;
  }
  period_ = even ? rounds_since_ : 0;
  if (!even) patience_ *= 2;
  take_snapshot();
  return repeats ? std::optional{period_} : std::nullopt;
}

}  // namespace collsim
