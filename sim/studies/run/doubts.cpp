#include "sim/studies/run/doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <cmath>

#include "sim/libraries/nccl/settings.hpp"
#include "sim/workloads/training/facts.hpp"
#include "topologies/hash.hpp"

namespace collsim {
namespace {

/// Its time is the result's.
std::size_t last_job(const RunResult& result) {
  const auto time_of = [](const JobResult& job) { return job.times.time; };
  return std::ranges::max_element(result.jobs, {}, time_of) - result.jobs.begin();
}

/// The collectives' ranges, each by its part of their time, apply to the time that they expose.
std::optional<ErrorRange> range_of_collectives(const Scenario& scenario, const RunResult& result) {
  if (!scenario.nccl || result.collectives.empty() || result.time == Seconds{}) return std::nullopt;
  ErrorRange sum{0, 0};
  double weights = 0;
  for (const CollectiveResult& one : result.collectives) {
    const double weight = one.times.total.count() * one.collective.rank_count();
    const auto [low, high] = scenario.nccl->ranges.of(one.collective, *scenario.cluster);
    sum = {sum.low + weight * (low - 1), sum.high + weight * (high - 1)};
    weights += weight;
  }
  Seconds exposed{};
  for (const LabelTimes& times : result.jobs[last_job(result)].times.by_label)
    exposed += times.exposed;
  const double share = weights > 0 ? exposed / result.time / weights : 0;
  return ErrorRange{1 + share * sum.low, 1 + share * sum.high};
}

const TrainingFacts* timed_training(const Scenario& scenario, const RunResult& result) {
  if (!scenario.nccl || result.jobs.empty()) return nullptr;
  return scenario.workload.jobs[last_job(result)].training.get();
}

/// The range of a part that has `share` of the variance.
ErrorRange part_of(ErrorRange range, double share) {
  return {std::pow(range.low, std::sqrt(share)), std::pow(range.high, std::sqrt(share))};
}

double variance_of(ErrorRange range) { return std::pow(std::log(range.high / range.low), 2); }

}  // namespace

std::optional<ErrorRange> range_of(const Scenario& scenario, const RunResult& result) {
  const TrainingFacts* training = timed_training(scenario, result);
  return training != nullptr ? training->range : range_of_collectives(scenario, result);
}

double Doubt::factor(std::int64_t draw) const {
  constexpr double end_of_range = 0.93;
  const boost::math::normal normal;
  std::uint64_t key = hash_of(draw);
  for (const char letter : about) key = hash_of(key, letter);
  const double deviation =
      quantile(normal, std::max(unit_interval(key), 1e-9)) / quantile(normal, end_of_range);
  return std::pow(deviation > 0 ? range.high : range.low, std::abs(deviation));
}

std::vector<Doubt> doubts_about(const Scenario& scenario, const RunResult& result) {
  const Cluster& cluster = *scenario.cluster;
  std::vector<Doubt> doubts;
  if (const auto range = range_of_collectives(scenario, result)) {
    doubts.push_back(
        {fmt::format("collectives {} on {} and {}",
                     result.algorithm ? name_of(*result.algorithm) : "", cluster.gpu_model,
                     transport_names.at(std::size_t(cluster.transport))),
         *range});
  }
  // A site's own bias is common to all its designs. The rest is put down evenly to two causes.
  if (const TrainingFacts* training = timed_training(scenario, result)) {
    const double common = 1 - variance_of(training->range_at_a_site) / variance_of(training->range);
    const ErrorRange half = part_of(training->range_at_a_site, 0.5);
    doubts.push_back({"the site", part_of(training->range, std::max(common, 0.0))});
    doubts.push_back(
        {fmt::format("{} at {} FLOP/s", cluster.gpu_model, training->peak_flops_per_s), half});
    doubts.push_back(
        {fmt::format("the layout {}", fmt::join(training->layout.choices(), " ")), half});
  }
  // The timing model's error, and that of the trials' median, are this result's alone.
  double own = result.timed.relative_error;
  if (const auto& trials = result.trials)
    own += (trials->max - trials->min) / result.time / 2 / std::sqrt(trials->count);
  if (own > 0)
    doubts.push_back({fmt::format("{} s", result.time.count()), {1 / (1 + own), 1 + own}});
  return doubts;
}

}  // namespace collsim
