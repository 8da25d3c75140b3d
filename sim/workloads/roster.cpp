#include "sim/workloads/roster.hpp"

#include <algorithm>

namespace collsim {

Duration Roster::join(std::size_t iteration, Participant rank) {
  if (iteration == timings_.size()) {
    timings_.emplace_back(schedule_.ranks);
    finished_.push_back(0);
  }
  Duration ready{};
  if (iteration > 0) {
    ready = timings_[iteration - 1][rank].end;
  } else if (const auto* flows = std::get_if<std::vector<Flow>>(&scenario_.workload)) {
    ready = (*flows)[rank / 2].start;
  }
  const Duration start = stragglers_.join(schedule_.participants[rank], ready, iteration);
  timings_[iteration][rank].start = start;
  return start == never ? never : extended(start, schedule_.launch.startup);
}

void Roster::finish(std::size_t iteration, Participant rank, Duration time) {
  Interval& interval = timings_[iteration][rank];
  interval.end = std::max(time, extended(interval.start, schedule_.launch.shortest));
  ++finished_[iteration];
}

std::size_t Roster::abandon_unfinished() {
  const std::size_t whole = std::ranges::count(finished_, schedule_.ranks);
  timings_.resize(whole);
  finished_.resize(whole);
  return whole;
}

Trial Roster::into_trial(std::vector<double> carried) && {
  const Duration last = std::ranges::max(timings_.back(), {}, &Interval::end).end;
  return {last, std::move(timings_), std::move(carried)};
}

}  // namespace collsim
