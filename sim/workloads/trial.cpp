#include "sim/workloads/trial.hpp"

#include <algorithm>

#include "sim/engine/engine.hpp"
#include "sim/engine/stall.hpp"
#include "sim/shortcuts/short_cut.hpp"

namespace collsim {
namespace {

/// Decides when each rank joins an iteration, and keeps the times.
class Roster {
 public:
  Roster(const Scenario& scenario, const Schedule& schedule, Draws draws)
      : scenario_{scenario},
        schedule_{schedule},
        draws_{draws},
        faults_of_{Jagged<std::uint32_t>::filed(scenario.cluster->gpus(), [&](const auto& file) {
          for (std::uint32_t index = 0; index < scenario.faults.ranks.size(); ++index) {
            for (const VertexId gpu : scenario.faults.ranks[index].gpus) file(gpu, index);
          }
        })} {}

  /// When the rank's first message may leave. It must have finished the iteration before.
  Duration join(std::size_t iteration, Participant rank) {
    if (iteration == timings_.size()) timings_.emplace_back(schedule_.ranks);
    const Duration ready = iteration > 0 ? timings_[iteration - 1][rank].end : first_ready(rank);
    const VertexId gpu = schedule_.participants[rank];
    Duration start = ready;
    for (const std::uint32_t index : faults_of_[gpu]) {
      const RankFault& fault = scenario_.faults.ranks[index];
      if (!fault.window.holds_at(ready)) continue;
      const double luck = unit_interval(draws_.of(Drawn::delay, index, gpu, iteration));
      start = extended(start, fault.delay.quantile(luck));
    }
    timings_[iteration][rank].start = start;
    return extended(start, schedule_.launch.startup);
  }

  void finish(std::size_t iteration, Participant rank, Duration time) {
    Interval& interval = timings_[iteration][rank];
    interval.end = std::max(time, interval.start + schedule_.launch.shortest);
    last_ = std::max(last_, interval.end);
  }

  Trial into_trial(std::vector<double> carried) && {
    return {last_, std::move(timings_), std::move(carried)};
  }

 private:
  [[nodiscard]] Duration first_ready(Participant rank) const {
    const auto* flows = std::get_if<std::vector<Flow>>(&scenario_.workload);
    return flows == nullptr ? Duration{} : (*flows)[rank / 2].start;
  }

  const Scenario& scenario_;
  const Schedule& schedule_;
  Draws draws_;
  Jagged<std::uint32_t> faults_of_;  // by GPU
  std::vector<std::vector<Interval>> timings_;
  Duration last_{};
};

/// Nothing where a short cut cannot tell, as when a fault begins or ends on the way.
std::optional<Trial> trial_by_short_cuts(const Scenario& scenario, const Schedule& schedule,
                                         Network& network, const TrialOptions& options) {
  const Draws draws{scenario.seed, options.number};
  const std::int64_t iterations = iterations_of(scenario.workload);
  const Duration next_change = network.next_change(Duration{});
  const Duration horizon = std::min({options.deadline, next_change, longest_run});
  Roster roster{scenario, schedule, draws};
  ShortCut short_cut{network, schedule, draws, options.meter.part(1.0 / iterations)};
  std::vector<Duration> joins(schedule.ranks);
  for (std::int64_t iteration = 0; iteration < iterations; ++iteration) {
    for (Participant rank = 0; rank < schedule.ranks; ++rank) {
      joins[rank] = roster.join(iteration, rank);
    }
    const auto finishes = short_cut.finishes(joins, horizon);
    if (!finishes) return std::nullopt;
    if (std::ranges::max(*finishes) > horizon) {
      return horizon == next_change ? std::nullopt : std::optional{Trial{too_long}};
    }
    for (Participant rank = 0; rank < schedule.ranks; ++rank) {
      roster.finish(iteration, rank, (*finishes)[rank]);
    }
  }
  std::vector<double> carried = short_cut.carried();
  for (double& bytes : carried) bytes *= iterations;
  return std::move(roster).into_trial(std::move(carried));
}

Trial trial_by_events(const Scenario& scenario, const Schedule& schedule, Network& network,
                      const TrialOptions& options) {
  const Draws draws{scenario.seed, options.number};
  const std::int64_t iterations = iterations_of(scenario.workload);
  Roster roster{scenario, schedule, draws};
  Engine engine{
      network, scenario.faults.ranks, {options.meter, 1.0 * schedule.messages() * iterations}};
  const auto lay = [&](Wire& wire, StreamId id) { network.lay(wire, schedule, id, draws); };
  // Iteration i is task i, added when the first rank is ready for it.
  TaskId newest = engine.add(schedule, lay, 0);
  for (Participant rank = 0; rank < schedule.ranks; ++rank) {
    engine.join(newest, rank, roster.join(newest, rank));
  }
  const auto go_on = [&](TaskId iteration, Participant rank, Duration time) {
    roster.finish(iteration, rank, time);
    const TaskId next = iteration + 1;
    if (next == iterations) return;
    if (next > newest) newest = engine.add(schedule, lay, next);
    engine.join(next, rank, roster.join(next, rank));
  };
  if (!engine.run(go_on, options.deadline)) return {too_long};
  return std::move(roster).into_trial(engine.carried());
}

}  // namespace

std::optional<Trial> run_trial(const Scenario& scenario, const Schedule& schedule, Network& network,
                               const TrialOptions& options) {
  std::optional<Trial> trial;
  if (!options.exact &&
      ShortCut::suits(*scenario.cluster, schedule, iterations_of(scenario.workload))) {
    trial = trial_by_short_cuts(scenario, schedule, network, options);
  }
  if (!trial) trial = trial_by_events(scenario, schedule, network, options);
  if (trial->time > options.deadline) return std::nullopt;
  if (trial->time > longest_run) throw lasts_too_long();
  return trial;
}

}  // namespace collsim
