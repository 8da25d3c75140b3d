#include "sim/studies/common/stopwatch.hpp"

#include "sim/studies/common/parallel.hpp"

namespace collsim {

std::vector<Duration> time_trials(const std::function<TrialTimer()>& make_timer, std::int64_t first,
                                  std::int64_t count, int threads, Meter meter) {
  std::vector<Duration> times(count);
  for_each_in_parallel(count, threads, [&] {
    return [&, timer = make_timer()](std::int64_t index) {
      times[index] = timer(first + index, meter.part(1.0 / count));
    };
  });
  return times;
}

}  // namespace collsim
