#include "sim/studies/playback/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "sim/studies/playback/arrangement.hpp"
#include "sim/studies/playback/contents.hpp"
#include "sim/studies/run/choice.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

/// Messages that move no number take no step of their own.
class CausalDepths {
 public:
  explicit CausalDepths(const Schedule& schedule) : schedule_{schedule} {
    for (const Connection& connection : schedule.connections)
      steps_.emplace_back(schedule.messages(connection));
  }

  int step_of(ConnectionId id, std::int64_t message) {
    if (message < 0 || message >= std::ssize(steps_[id])) return 0;
    std::optional<int>& step = steps_[id][message];
    if (step) return *step;
    int before = step_of(id, message - 1);
    for (const Wait& wait : schedule_.waits[id]) {
      before = std::max(before, step_of(wait.on, message + wait.offset));
    }
    const Connection& connection = schedule_.connections[id];
    const bool moves =
        !connection.is_local() &&
        schedule_.chunk_layout(connection).elements(connection.sequence, message).size() > 0;
    return step.emplace(before + (moves ? 1 : 0));
  }

 private:
  const Schedule& schedule_;
  std::vector<std::vector<std::optional<int>>> steps_;
};

MessagesByConnection first_iteration(const Simulation& simulation, std::int64_t trial,
                                     Duration end) {
  const Schedule& schedule = simulation.schedule();
  MessagesByConnection messages;
  for (const Connection& connection : schedule.connections) {
    messages.emplace_back(schedule.messages(connection),
                          PlayedMessage{connection.from, connection.to});
  }
  CausalDepths depths{schedule};
  const auto keep = [&](const MessageRecord& record) {
    if (record.task != 0) return;
    PlayedMessage& message = messages[record.connection][record.message];
    message.began = record.began;
    message.arrived = {depths.step_of(record.connection, record.message), record.arrived};
    message.used = message.arrived;
  };
  // `end` may come from a fast path, which rounds otherwise than the events do.
  const Duration deadline = end + end / 1000 + std::chrono::nanoseconds{1};
  simulation.runner()({.number = trial, .deadline = deadline, .on_message = keep});
  return messages;
}

}  // namespace

void require_playable(const Workload& workload) {
  const auto* collective = std::get_if<Collective>(&workload);
  if (collective == nullptr) {
    throw InvalidConfig{"collective", "steps are shown for a collective, and only one",
                        "run the one in question alone"};
  }
  if (collective->rank_count() > most_played_ranks) {
    throw InvalidConfig{
        "collective.ranks",
        fmt::format("steps are shown for at most {} ranks, and this collective has {}",
                    most_played_ranks, collective->rank_count()),
        "choose a few, as with --set collective.ranks=0-3"};
  }
  if (collective->count > most_played_elements) {
    throw InvalidConfig{
        "collective.size",
        fmt::format("steps are shown for at most {} elements, and this buffer has {}",
                    most_played_elements, collective->count),
        "use a smaller size, as with --set collective.size=64"};
  }
}

Playback play_back(const Scenario& scenario, const RunResult& result) {
  require_playable(scenario.workload);
  if (result.check.status == CheckResult::Status::fail) {
    throw InvalidConfig{"collective", "steps are not shown, as the data check failed",
                        result.check.failure};
  }
  Playback playback{.collective = std::get<Collective>(scenario.workload)};
  playback.collective.algorithm = *result.algorithm;
  Scenario pinned = scenario;
  if (!scenario.nccl) pinned.workload = playback.collective;  // spares `auto` a second search
  const auto simulation = choose_schedule(pinned, {}).simulation;
  const Schedule& schedule = simulation->schedule();

  const std::vector<Interval>& ranks = result.timings.front();
  playback.time = std::ranges::max(ranks, {}, &Interval::end).end;
  if (!simulation->restarts().empty() && simulation->restarts().front().at < playback.time) {
    throw InvalidConfig{"faults",
                        "steps are not shown for a collective that starts anew on another tree",
                        "let the fault hold from the start"};
  }
  for (Participant who = 0; who < schedule.participants.size(); ++who) {
    const VertexId vertex = schedule.participants[who];
    playback.buffers.push_back(
        who < schedule.ranks
            ? PlayedBuffer{.name = fmt::format("GPU {}", vertex), .joins = ranks[who].start}
            : PlayedBuffer{.name = scenario.cluster->name(vertex)});
  }
  fill_in_contents(schedule, scenario.seed,
                   first_iteration(*simulation, result.trial, playback.time), playback);
  playback.arrangement = arrangement_of(schedule, playback.collective);
  return playback;
}

}  // namespace collsim
