#include "sim/studies/playback/playback.hpp"

#include <fmt/core.h>

#include <numeric>
#include <optional>
#include <set>

#include "sim/studies/playback/contents.hpp"
#include "sim/studies/playback/stalls.hpp"
#include "sim/studies/run/prepare.hpp"
#include "sim/workloads/one_call.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

using TalkingPeers = std::vector<std::set<Participant>>;

void hang_below(Participant at, const TalkingPeers& peers, std::vector<Participant>& parents) {
  for (const Participant peer : peers[at]) {
    if (parents[peer] != peers.size()) continue;
    parents[peer] = at;
    hang_below(peer, peers, parents);
  }
}

/// The order in which each rank's first connection leads round, if it passes them all.
std::vector<Participant> circle_of_ranks(const Schedule& schedule) {
  std::vector<Participant> circle{0};
  while (circle.size() < schedule.ranks) {
    const auto out = std::ranges::find_if(schedule.connections, [&](const Connection& connection) {
      return connection.from == circle.back() && !connection.is_local();
    });
    if (out == schedule.connections.end() || out->to >= schedule.ranks ||
        std::ranges::count(circle, out->to) > 0) {
      circle.resize(schedule.ranks);
      std::iota(circle.begin(), circle.end(), 0);
    } else {
      circle.push_back(out->to);
    }
  }
  return circle;
}

/// Of switches, the one with most others around it.
Participant top_participant(const Schedule& schedule, const Collective& collective,
                            const TalkingPeers& peers) {
  if (peers.size() == schedule.ranks) return collective.root;
  const auto switches_among = [&](const std::set<Participant>& some) {
    return std::distance(some.lower_bound(schedule.ranks), some.end());
  };
  return std::ranges::max_element(peers.begin() + schedule.ranks, peers.end(), {}, switches_among) -
         peers.begin();
}

/// From who talks to whom, whatever the algorithm's name.
Arrangement arrangement_of(const Schedule& schedule, const Collective& collective) {
  const auto size = static_cast<Participant>(schedule.participants.size());
  TalkingPeers peers(size);
  for (const Connection& connection : schedule.connections) {
    if (connection.is_local()) continue;
    peers[connection.from].insert(connection.to);
    peers[connection.to].insert(connection.from);
  }
  std::size_t ends = 0;
  for (const auto& some : peers) ends += some.size();
  const Participant top = top_participant(schedule, collective, peers);
  std::vector<Participant> parents(size, size);
  parents[top] = top;
  hang_below(top, peers, parents);

  const bool is_tree = ends / 2 + 1 == size && std::ranges::count(parents, size) == 0;
  const bool is_chain =
      peers[top].size() < 2 &&
      std::ranges::all_of(peers, [](const auto& some) { return some.size() < 3; });
  Arrangement arrangement{.circle = circle_of_ranks(schedule)};
  if (!is_tree || is_chain) {
    for (Participant who = schedule.ranks; who < size; ++who) arrangement.middle.push_back(who);
    return arrangement;
  }
  if (size < 4 || peers[top].size() + 1 < size) {
    return {.shape = Arrangement::Shape::tree, .parents = parents};
  }
  return {Arrangement::Shape::star, {peers[top].begin(), peers[top].end()}, {top}};
}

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

MessagesByConnection played_messages(const Schedule& schedule, const MessageLog& log) {
  MessagesByConnection messages(schedule.connections.size());
  CausalDepths depths{schedule};
  for (ConnectionId id = 0; id < schedule.connection_count(); ++id) {
    for (const MessageTimes& times : log[id]) {
      PlayedMessage message{schedule.connections[id].from, schedule.connections[id].to};
      message.began = times.began;
      message.left = times.left;
      message.used =
          message.arrived = {depths.step_of(id, std::ssize(messages[id])), times.arrived};
      messages[id].push_back(message);
    }
  }
  return messages;
}

}  // namespace

void require_playable(const Workload& workload) {
  const auto collective = lone_collective(workload);
  if (!collective) {
    throw InvalidConfig{"collective",
                        "buffers are shown for one collective in one group, with no compute",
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
  Playback playback{.collective = *lone_collective(scenario.workload)};
  playback.collective.algorithm = *result.algorithm;
  Scenario pinned = scenario;
  Collective played = playback.collective;
  if (scenario.nccl)
    played.algorithm =
        lone_collective(scenario.workload)->algorithm;  // its tuner also chose the protocol
  pinned.workload = workload_of(played);
  const auto simulation = prepare(pinned, {.fidelity = Fidelity::messages}).simulation;
  // The result's end may come from a fast path, which rounds otherwise than the events do.
  const Duration end = std::ranges::max(result.timings.front(), {}, &Interval::end).end;
  OpLog log{.keeps_messages = true};
  simulation->runner()({.number = result.trial,
                        .deadline = end + end / 1000 + std::chrono::nanoseconds{1},
                        .log = &log});
  const CallRecord& first = log.calls.front();
  const Schedule& schedule = simulation->plans()[first.plan].schedule();
  playback.time = end;
  for (Participant who = 0; who < schedule.participants.size(); ++who) {
    const VertexId vertex = schedule.participants[who];
    playback.buffers.push_back(
        who < schedule.ranks
            ? PlayedBuffer{.name = scenario.cluster->name(vertex),
                           .joins = log.ranks[who].iterations.front().ops.front().start}
            : PlayedBuffer{.name = scenario.cluster->name(vertex)});
  }
  fill_in_contents(schedule, scenario.seed, played_messages(schedule, *first.messages), playback);
  find_stalls(playback);
  playback.arrangement = arrangement_of(schedule, playback.collective);
  return playback;
}

}  // namespace collsim
