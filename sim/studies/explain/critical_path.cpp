#include "sim/studies/explain/critical_path.hpp"

#include <algorithm>
#include <utility>

namespace collsim {
namespace {

/// Each message's departure is rounded to the clock, so less than this is no sharing.
constexpr Duration clock_rounding{4};

/// When every message of a trial passed each point.
class TrialLog {
 public:
  struct Times {
    Duration began{};
    Duration left{};
    Duration landed{};
    Duration arrived{};
  };

  TrialLog(const Schedule& schedule, std::int64_t iterations) {
    for (const Connection& connection : schedule.connections) {
      first_.push_back(first_.back() + schedule.messages(connection));
    }
    times_.resize(first_.back() * iterations);
  }

  [[nodiscard]] std::int64_t messages(ConnectionId connection) const {
    return first_[connection + 1] - first_[connection];
  }
  Times& at(std::int64_t iteration, ConnectionId connection, std::int64_t message) {
    return times_[iteration * first_.back() + first_[connection] + message];
  }

 private:
  std::vector<std::int64_t> first_{0};  // by connection
  std::vector<Times> times_;
};

/// Something that others wait for, within one iteration.
struct Milestone {
  enum class Kind : std::uint8_t { joined, left, arrived };

  Duration time{-1};
  Kind kind = Kind::joined;
  std::uint32_t subject = 0;  // the rank that joined, or the connection
  std::int64_t message = 0;

  void keep_later(const Milestone& other) {
    if (other.time > time) *this = other;
  }
};

/// The paths as they were at any moment of a trial.
class Hindsight {
 public:
  Hindsight(const Simulation& simulation, Draws draws, std::span<const RankFault> slow_gpus)
      : schedule_{simulation.schedule()}, network_{simulation.network()}, draws_{draws} {
    network_->start_trial(slow_gpus, {});
  }

  const Path& path(ConnectionId id, Duration time) {
    network_->move_to(time);
    network_->route(path_, schedule_, id, draws_);
    return path_;
  }

  /// When a message would have left with its links, sound or faulty, to itself.
  Duration departure_alone(ConnectionId id, std::int64_t message, const TrialLog::Times& times) {
    double bytes = schedule_.size(schedule_.connections[id], message).count;
    for (Duration at = times.began; at < times.left;) {
      const double rate = path(id, at).top_rate.bytes_per_second;
      const Duration until = std::min(network_->next_change(at), times.left);
      const double sent = rate * Seconds{until - at}.count();
      if (sent > bytes) {
        const Duration departure = at + on_clock(Seconds{bytes / rate});
        return times.left - departure > clock_rounding ? departure : times.left;
      }
      bytes -= sent;
      at = until;
    }
    return times.left;
  }

 private:
  const Schedule& schedule_;
  std::shared_ptr<Network> network_;
  Draws draws_;
  Path path_;
};

class PathWalker {
 public:
  PathWalker(const Simulation& simulation, TrialLog& log, const Trial& trial, Draws draws,
             std::span<const RankFault> faults)
      : schedule_{simulation.schedule()},
        log_{log},
        trial_{trial},
        as_it_was_{simulation, draws, faults},
        with_sound_gpus_{simulation, draws, {}},
        connections_of_{
            Jagged<ConnectionId>::filed(schedule_.participants.size(), [&](const auto& file) {
              for (ConnectionId id = 0; id < schedule_.connection_count(); ++id) {
                file(schedule_.connections[id].from, id);
                file(schedule_.connections[id].to, id);
              }
            })} {}

  CriticalPath walk() && {
    now_ = trial_.time;
    const std::vector<Interval>& last = trial_.timings.back();
    Participant rank = std::ranges::max_element(last, {}, &Interval::end) - last.begin();
    for (iteration_ = std::ssize(trial_.timings) - 1; iteration_ >= 0; --iteration_) {
      Milestone milestone = last_deed_of(rank);
      go_back(milestone.time, Spent::software, rank);
      while (milestone.kind != Milestone::Kind::joined) milestone = retrace(milestone);
      rank = milestone.subject;
      go_back(trial_.timings[iteration_][rank].start, Spent::software, rank);
      go_back(iteration_ > 0 ? trial_.timings[iteration_ - 1][rank].end : Duration{},
              Spent::late_rank, rank);
    }
    std::ranges::reverse(path_.segments);
    return std::move(path_);
  }

 private:
  void go_back(Duration to, Spent kind, Participant who) {
    if (to >= now_) return;
    const VertexId rank = schedule_.participants[who];
    std::vector<PathSegment>& segments = path_.segments;
    if (segments.empty() || segments.back().kind != kind || segments.back().rank != rank) {
      segments.push_back({rank, to, now_, kind});
    }
    segments.back().from = to;
    path_.totals.at(static_cast<std::size_t>(kind)) += now_ - to;
    now_ = to;
  }

  [[nodiscard]] Milestone joining(Participant rank) const {
    return {trial_.timings[iteration_][rank].start + schedule_.launch.startup,
            Milestone::Kind::joined, rank};
  }

  /// None for a message that the connection does not have.
  Milestone passing(ConnectionId connection, std::int64_t message, Until until) {
    if (message < 0 || message >= log_.messages(connection)) return {};
    const TrialLog::Times& times = log_.at(iteration_, connection, message);
    if (until == Until::left) return {times.left, Milestone::Kind::left, connection, message};
    return {times.arrived, Milestone::Kind::arrived, connection, message};
  }

  Milestone last_deed_of(Participant rank) {
    Milestone last = joining(rank);
    for (const ConnectionId id : connections_of_[rank]) {
      const Until until = schedule_.connections[id].to == rank ? Until::arrived : Until::left;
      last.keep_later(passing(id, log_.messages(id) - 1, until));
    }
    return last;
  }

  Milestone last_obstacle(ConnectionId id, std::int64_t message) {
    Milestone last = passing(id, message - 1, Until::left);
    for (const Wait& wait : schedule_.waits[id]) {
      last.keep_later(passing(wait.on, message + wait.offset, wait.until));
    }
    for (const Participant end : {schedule_.connections[id].from, schedule_.connections[id].to}) {
      if (end < schedule_.ranks) last.keep_later(joining(end));
    }
    // Between switches, a message may wait for nothing.
    return last.time < Duration{} ? Milestone{.time = Duration{}} : last;
  }

  /// Goes back through a message's life, and returns what let it leave.
  Milestone retrace(const Milestone& milestone) {
    const ConnectionId id = milestone.subject;
    const Connection& connection = schedule_.connections[id];
    const TrialLog::Times& times = log_.at(iteration_, id, milestone.message);
    if (milestone.kind == Milestone::Kind::arrived) {
      // A last byte that leaves as its link changes has met the old one.
      const Duration sending = std::max(times.began, times.left - Duration{1});
      const Duration latency = as_it_was_.path(id, sending).latency;
      go_back(times.landed, Spent::reduction, connection.to);
      go_back(times.left + latency, Spent::jitter, connection.from);
      go_back(times.left + schedule_.transports[connection.transport].latency, Spent::latency,
              connection.from);
      go_back(times.left, Spent::software, connection.from);
    }
    go_back(as_it_was_.departure_alone(id, milestone.message, times), Spent::sharing,
            connection.from);
    go_back(with_sound_gpus_.departure_alone(id, milestone.message, times), Spent::reduction,
            connection.to);
    go_back(times.began, Spent::wire, connection.from);
    const Milestone obstacle = last_obstacle(id, milestone.message);
    go_back(obstacle.time, Spent::late_rank, connection.from);
    return obstacle;
  }

  const Schedule& schedule_;
  TrialLog& log_;
  const Trial& trial_;
  Hindsight as_it_was_;
  Hindsight with_sound_gpus_;
  Jagged<ConnectionId> connections_of_;  // by participant

  std::int64_t iteration_ = 0;
  Duration now_{};
  CriticalPath path_;
};

}  // namespace

CriticalPath critical_path(const Scenario& scenario, const Simulation& simulation,
                           std::int64_t trial, Meter meter) {
  TrialLog log{simulation.schedule(), iterations_of(scenario.workload)};
  const auto keep = [&](const MessageRecord& record) {
    log.at(record.task, record.connection, record.message) = {record.began, record.left,
                                                              record.landed, record.arrived};
  };
  const Trial traced = *simulation.runner()({.number = trial, .meter = meter, .on_message = keep});
  const Draws draws{scenario.seed, trial};
  const std::vector<RankFault> faults = drawn_for_trial(scenario.faults.ranks, draws);
  return PathWalker{simulation, log, traced, draws, faults}.walk();
}

}  // namespace collsim
