#include "sim/studies/replay/step_history.hpp"

#include <algorithm>
#include <utility>

#include "sim/studies/common/statistics.hpp"

namespace collsim {
namespace {

std::vector<double> seconds_of(std::span<const StepTime> steps) {
  std::vector<double> seconds;
  for (const StepTime& step : steps) seconds.push_back(step.time.count());
  return seconds;
}

StepTime all_of(std::span<const StepTime> steps) {
  Seconds sum{};
  double count = 0;
  for (const auto& [first, last, time] : steps) {
    sum += time * (last - first + 1);
    count += last - first + 1;
  }
  return {steps.front().first, steps.back().last, sum / count};
}

}  // namespace

// A warm-up dies away. A fault that is there from the start does not.
std::vector<bool> warm_ups_among(std::span<const StepTime> steps) {
  // Among a few steps, one that is only a little slower may as well hold a pause.
  std::int64_t count = 0;
  for (const StepTime& step : steps) count += step.last - step.first + 1;
  const double far_slower = count < 20 ? 1.5 : 1.1;
  const double dying_away = (1 + far_slower) / 2;
  const Seconds median{median_of(seconds_of(steps))};
  std::vector<bool> warms(steps.size());
  for (std::size_t at = 0; at + 1 < steps.size(); ++at) {
    const bool leads = at == 0 || warms[at - 1] || steps[at].last <= steps[at - 1].last;
    warms[at] = leads && steps[at].time > far_slower * median &&
                steps[at].time > dying_away * steps[at + 1].time;
  }
  return warms;
}

StepHistory history_of(std::span<const StepTime> steps, const std::vector<bool>& warm_ups) {
  constexpr double least_slowdown = 1.05;
  StepHistory history;
  for (std::size_t at = 0; at < steps.size(); ++at)
    warm_ups[at] ? history.warm_up.push_back(steps[at].last) : history.steps.push_back(steps[at]);
  std::vector<double> seconds = seconds_of(history.steps);
  std::vector<double> changes{0};
  for (std::size_t at = 1; at < seconds.size(); ++at)
    changes.push_back(std::abs(seconds[at] - seconds[at - 1]));
  // The quickest tenth holds even if most steps are slow.
  std::ranges::sort(seconds);
  const double limit = least_slowdown * seconds[seconds.size() / 10] + 3 * median_of(changes);
  std::erase_if(seconds, [&](double time) { return time > limit; });
  history.usual = Seconds{median_of(seconds)};
  history.mean = all_of(history.steps).time;
  const auto is_slow = [&](const StepTime& step) { return step.time.count() > limit; };
  const auto end = history.steps.end();
  for (auto first = history.steps.begin(); (first = std::find_if(first, end, is_slow)) != end;) {
    auto last = first + 1;
    while (last != end && is_slow(*last) && last->last > last[-1].last) ++last;
    history.episodes.push_back(all_of({std::exchange(first, last), last}));
  }
  return history;
}

}  // namespace collsim
