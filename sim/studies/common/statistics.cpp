#include "sim/studies/common/statistics.hpp"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

#include "sim/studies/common/parallel.hpp"

namespace collsim {
namespace {

constexpr double each_tail = 0.025;

std::size_t percentile_position(std::size_t count, double fraction) {
  return static_cast<std::size_t>(std::ceil(fraction * count - 1e-9)) - 1;
}

/// Student's: mean ± t s / √n.
Confidence confidence_of_mean(std::span<const Duration> times, Seconds mean) {
  const auto n = static_cast<double>(times.size());
  double squares = 0;
  for (const Seconds time : times) squares += std::pow((time - mean).count(), 2);
  const double t = quantile(boost::math::students_t{n - 1}, 1 - each_tail);
  const Seconds margin{t * std::sqrt(squares / (n - 1) / n)};
  return {std::max(mean - margin, Seconds{}), mean + margin};
}

/// Whatever the distribution, the number of times below its true percentile is binomial, so two
/// order statistics enclose it (Conover, Practical Nonparametric Statistics, section 3.2).
Confidence confidence_of_percentile(std::span<const Duration> sorted, double fraction) {
  const boost::math::binomial below{static_cast<double>(sorted.size()), fraction};
  const auto first_to_reach = [&](double chance) {
    return std::ranges::partition_point(
        sorted, [&](const Duration& time) { return cdf(below, &time - sorted.data()) < chance; });
  };
  Confidence confidence;
  if (const auto low = first_to_reach(each_tail); low != sorted.begin()) confidence.low = low[-1];
  if (const auto high = first_to_reach(1 - each_tail); high != sorted.end()) {
    confidence.high = *high;
  }
  return confidence;
}

}  // namespace

TimeSummary summarise(std::span<const Duration> times) {
  std::vector<std::int64_t> order(times.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::int64_t number) { return times[number]; });
  std::vector<Duration> sorted;
  Seconds excess{};  // over the least, so that equal times have exactly their mean
  for (const std::int64_t number : order) {
    sorted.push_back(times[number]);
    excess += sorted.back() - sorted.front();
  }
  const Seconds mean = Seconds{sorted.front()} + excess / times.size();
  const auto at = [&](double fraction) { return percentile_position(times.size(), fraction); };
  return {.count = std::ssize(times),
          .mean = mean,
          .p50 = sorted[at(0.5)],
          .p90 = sorted[at(0.9)],
          .p99 = sorted[at(0.99)],
          .max = sorted.back(),
          .min = sorted.front(),
          .of_mean = confidence_of_mean(sorted, mean),
          .of_p50 = confidence_of_percentile(sorted, 0.5),
          .of_p90 = confidence_of_percentile(sorted, 0.9),
          .of_p99 = confidence_of_percentile(sorted, 0.99),
          .median_number = order[at(0.5)],
          .worst_number = order.back()};
}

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
