#include "sim/workloads/trial.hpp"

#include <algorithm>

#include "sim/engine/engine.hpp"
#include "sim/engine/stall.hpp"
#include "sim/fast_path/fast_path.hpp"
#include "sim/workloads/roster.hpp"

namespace collsim {
namespace {

/// A trial that outlasts its deadline ends at `too_long`.
class TrialRun {
 public:
  TrialRun(const Scenario& scenario, const Schedule& schedule, Network& network,
           const TrialOptions& options)
      : scenario_{scenario},
        schedule_{schedule},
        network_{network},
        options_{options},
        iterations_{iterations_of(scenario.workload)},
        draws_{scenario.seed, options.number},
        stragglers_{scenario.faults.ranks, scenario.cluster->gpus(), draws_} {
    network.start_trial(stragglers_.faults(), scenario.faults.traffic);
  }

  /// Nothing where a fast path cannot tell, as when a fault begins or ends on the way.
  std::optional<Trial> by_fast_paths() {
    if (options_.exact || options_.on_message || stragglers_.any_pause() ||
        !scenario_.faults.traffic.empty() ||
        !FastPath::suits(*scenario_.cluster, schedule_, iterations_)) {
      return std::nullopt;
    }
    const Duration next_change = network_.next_change(Duration{});
    const Duration horizon = std::min({options_.deadline, next_change, longest_run});
    Roster roster{scenario_, schedule_, stragglers_};
    // Work that a fault's edge may undo counts only once it has held.
    const double sure = next_change == never ? 1 : 0;
    FastPath fast_path{network_, schedule_, draws_, options_.meter.part(sure / iterations_)};
    std::vector<Duration> joins(schedule_.ranks);
    for (std::int64_t iteration = 0; iteration < iterations_; ++iteration) {
      for (Participant rank = 0; rank < schedule_.ranks; ++rank) {
        joins[rank] = roster.join(iteration, rank);
        if (joins[rank] == never) return std::nullopt;
      }
      const auto finishes = fast_path.finishes(joins, iteration, horizon);
      if (!finishes || fast_path.last_runs_overlap()) return std::nullopt;
      if (std::ranges::max(*finishes) > horizon) {
        return horizon == next_change ? std::nullopt : std::optional{Trial{too_long}};
      }
      for (Participant rank = 0; rank < schedule_.ranks; ++rank) {
        roster.finish(iteration, rank, (*finishes)[rank]);
      }
    }
    options_.meter.advance(1 - sure);
    std::vector<double> carried(scenario_.cluster->links());
    for (const UsedLink& link : fast_path.routed().links)
      carried[link.id] = link.bytes * iterations_;
    return std::move(roster).into_trial(std::move(carried));
  }

  Trial by_events(std::span<const Restart> restarts) {
    Roster roster{scenario_, schedule_, stragglers_};
    std::vector<double> carried(scenario_.cluster->links());
    for (std::size_t stage = 0;; ++stage) {
      const Schedule& schedule = stage == 0 ? schedule_ : restarts[stage - 1].schedule;
      const Duration from = stage == 0 ? Duration{} : restarts[stage - 1].at;
      const Duration until = stage < restarts.size() ? restarts[stage].at : never;
      if (run_stage(schedule, roster, from, std::min(until, options_.deadline), carried)) {
        return std::move(roster).into_trial(std::move(carried));
      }
      if (until >= options_.deadline) return {too_long};
    }
  }

 private:
  bool run_stage(const Schedule& schedule, Roster& roster, Duration from, Duration until,
                 std::vector<double>& carried) {
    Engine engine{
        network_, stragglers_, draws_, {options_.meter, 1.0 * schedule.messages() * iterations_}};
    const auto first = static_cast<TaskId>(roster.abandon_unfinished());
    if (options_.on_message) {
      engine.record([&](MessageRecord record) {
        record.task += first;
        options_.on_message(record);
      });
    }
    const auto route = [&](Path& path, ConnectionId id) {
      network_.route(path, schedule, id, draws_);
    };
    // Each iteration is a task, added when the first rank is ready for it.
    TaskId newest = engine.add(schedule, route, first);
    for (Participant rank = 0; rank < schedule.ranks; ++rank) {
      engine.join(newest, rank, std::max(from, roster.join(first, rank)));
    }
    const auto go_on = [&](TaskId task, Participant rank, Duration time) {
      roster.finish(first + task, rank, time);
      const TaskId next = task + 1;
      if (first + next == iterations_) return;
      if (next > newest) newest = engine.add(schedule, route, first + next);
      engine.join(next, rank, roster.join(first + next, rank));
    };
    bool finished = false;
    try {
      finished = engine.run(go_on, until);
    } catch (const CutOff&) {
      if (until == options_.deadline) throw;  // no restart will free it
    }
    std::ranges::transform(carried, engine.carried(), carried.begin(), std::plus{});
    return finished;
  }

  const Scenario& scenario_;
  const Schedule& schedule_;
  Network& network_;
  const TrialOptions& options_;
  std::int64_t iterations_;
  Draws draws_;
  Stragglers stragglers_;
};

}  // namespace

std::optional<Trial> run_trial(const Scenario& scenario, const Schedule& schedule,
                               std::span<const Restart> restarts, Network& network,
                               const TrialOptions& options) {
  TrialRun run{scenario, schedule, network, options};
  std::optional<Trial> trial = run.by_fast_paths();
  if (!trial) trial = run.by_events(restarts);
  if (trial->time > options.deadline) return std::nullopt;
  if (trial->time > longest_run) throw lasts_too_long();
  return trial;
}

}  // namespace collsim
