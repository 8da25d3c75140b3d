#include "sim/studies/explain/explanation.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "sim/studies/explain/call_summary.hpp"
#include "sim/studies/explain/path_builder.hpp"

namespace collsim {
namespace {

/// Each message's departure is rounded to the clock, so less than this is no sharing.
constexpr Duration clock_rounding{4};

/// Something that a message may wait for.
struct Milestone {
  enum class Kind : std::uint8_t { joined, left, arrived };

  Duration time{-1};
  Kind kind = Kind::joined;
  std::uint32_t subject = 0;  // the member that joined, or the connection
  std::int64_t message = 0;

  void keep_later(const Milestone& other) {
    if (other.time > time) *this = other;
  }
};

class MessageFollower {
 public:
  MessageFollower(PathBuilder& path, PastNetwork& past, const Plan& plan, const MessageLog& log,
                  std::span<const Duration> joins)
      : path_{path},
        past_{past},
        plan_{plan},
        schedule_{plan.schedule()},
        log_{log},
        joins_{joins} {}

  Rank follow(Rank member) {
    Milestone milestone = last_of(member);
    go_back(milestone.time, Spent::software, member);
    while (milestone.kind != Milestone::Kind::joined) milestone = retrace(milestone);
    member = milestone.subject;
    go_back(joins_[member] + schedule_.launch.startup, Spent::restart, member);
    go_back(joins_[member], Spent::software, member);
    return member;
  }

 private:
  void go_back(Duration to, Spent kind, Participant who) {
    path_.go_back(to, kind, plan_.vertices[who]);
  }

  [[nodiscard]] Milestone joining(Rank member) const {
    return {std::max(extended(joins_[member], schedule_.launch.startup), plan_.from),
            Milestone::Kind::joined, member};
  }

  /// None for a message that the connection does not have.
  [[nodiscard]] Milestone passing(ConnectionId id, std::int64_t message, Until until) const {
    if (message < 0 || message >= std::ssize(log_[id])) return {};
    const MessageTimes& times = log_[id][message];
    if (until == Until::left) return {times.left, Milestone::Kind::left, id, message};
    return {times.arrived, Milestone::Kind::arrived, id, message};
  }

  [[nodiscard]] Milestone last_of(Rank member) const {
    Milestone last = joining(member);
    for (ConnectionId id = 0; id < schedule_.connection_count(); ++id) {
      const Connection& connection = schedule_.connections[id];
      if (connection.to != member && connection.from != member) continue;
      last.keep_later(passing(id, std::ssize(log_[id]) - 1,
                              connection.to == member ? Until::arrived : Until::left));
    }
    return last;
  }

  [[nodiscard]] Milestone last_obstacle(ConnectionId id, std::int64_t message) const {
    Milestone last = passing(id, message - 1, Until::left);
    for (const Wait& wait : schedule_.waits[id])
      last.keep_later(passing(wait.on, message + wait.offset, wait.until));
    for (const Participant end : {schedule_.connections[id].from, schedule_.connections[id].to}) {
      if (end < schedule_.ranks) last.keep_later(joining(end));
    }
    // Between switches, a message may wait for nothing.
    return last.time < Duration{} ? joining(std::ranges::min_element(joins_) - joins_.begin())
                                  : last;
  }

  const Path& route_at(Network& network, ConnectionId id, Duration time) {
    network.move_to(time);
    network.route(route_, plan_.placed(), id, past_.draws);
    return route_;
  }

  /// When a message would have left with its links, sound or faulty, to itself.
  Duration departure_alone(Network& network, ConnectionId id, std::int64_t message) {
    const MessageTimes& times = log_[id][message];
    double bytes = schedule_.size(schedule_.connections[id], message).count;
    for (Duration at = times.began; at < times.left;) {
      const double rate = route_at(network, id, at).top_rate.bytes_per_second;
      const Duration until = std::min(network.next_change(at), times.left);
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

  /// Goes back through a message's life, and returns what let it leave.
  Milestone retrace(const Milestone& milestone) {
    const ConnectionId id = milestone.subject;
    const Connection& connection = schedule_.connections[id];
    const MessageTimes& times = log_[id][milestone.message];
    if (milestone.kind == Milestone::Kind::arrived) {
      // A last byte that leaves as its link changes has met the old one.
      const Duration sending = std::max(times.began, times.left - Duration{1});
      const Duration latency = route_at(*past_.as_it_was, id, sending).latency;
      go_back(times.landed, Spent::reduction, connection.to);
      go_back(times.left + latency, Spent::jitter, connection.from);
      go_back(times.left + schedule_.transports[connection.transport].latency, Spent::latency,
              connection.from);
      go_back(times.left, Spent::software, connection.from);
    }
    go_back(departure_alone(*past_.as_it_was, id, milestone.message), Spent::sharing,
            connection.from);
    go_back(departure_alone(*past_.with_sound_gpus, id, milestone.message), Spent::reduction,
            connection.to);
    go_back(times.began, Spent::wire, connection.from);
    const Milestone obstacle = last_obstacle(id, milestone.message);
    go_back(obstacle.time, Spent::late_rank, connection.from);
    return obstacle;
  }

  PathBuilder& path_;
  PastNetwork& past_;
  const Plan& plan_;
  const Schedule& schedule_;
  const MessageLog& log_;
  std::span<const Duration> joins_;
  Path route_;
};

/// Follows a call's messages back from a member's end, always to what came last, and returns the
/// member with whose joining they begin. `joins` are by member.
Rank follow_messages(PathBuilder& path, PastNetwork& past, const Plan& plan, const MessageLog& log,
                     std::span<const Duration> joins, Rank member) {
  return MessageFollower{path, past, plan, log, joins}.follow(member);
}

class PathFinder {
 public:
  PathFinder(const Simulation& simulation, const OpLog& log, Draws draws, Meter meter)
      : plans_{simulation.plans()},
        log_{log},
        folding_{*log.folding},
        stragglers_{simulation.scenario().faults.ranks, simulation.scenario().cluster->gpus(),
                    draws},
        past_{simulation, draws, stragglers_.faults()},
        summariser_{past_, plans_, stragglers_, meter},
        iteration_{plans_.workload().iterations - 1} {}

  CriticalPath find() && {
    for (std::uint32_t rank = 0; rank < log_.ranks.size(); ++rank) {
      if (end_of(rank) > end_of(rank_)) rank_ = rank;
    }
    path_.now = end_of(rank_);
    for (; iteration_ >= 0; --iteration_) {
      for (std::uint32_t op = logged(rank_).last; op != no_op;) op = go_back_through(op);
      path_.go_back(iteration_ == 0 ? Duration{} : end_of(rank_, 1), Spent::late_rank,
                    worker(rank_).gpu);
    }
    return finished();
  }

 private:
  [[nodiscard]] const Roster::PlacedWorker& worker(std::uint32_t rank) const {
    return plans_.roster().workers[folding_.workers.first_member[rank]];
  }

  [[nodiscard]] const IterationLog& logged(std::uint32_t rank, int back = 0) const {
    return log_.ranks[rank].iterations[iteration_ - back];
  }

  [[nodiscard]] Duration end_of(std::uint32_t rank, int back = 0) const {
    return logged(rank, back).end;
  }

  /// Returns the operation that it waited for, which after a call may be another rank's.
  std::uint32_t go_back_through(std::uint32_t number) {
    const OpRecord* record = &logged(rank_).ops[number];
    const Op& op = worker(rank_).program->op(number);
    path_.label = op.label;
    if (op.communication == Op::computes) {
      const VertexId gpu = worker(rank_).gpu;
      path_.go_back(record->start + stragglers_.paused(gpu, record->start, record->end),
                    Spent::compute, gpu);
    } else {
      record = &go_back_through_call(log_.calls[record->call],
                                     folding_.slots[rank_][op.membership].number);
    }
    if (record->waited_for != no_op)
      path_.go_back(logged(rank_).ops[record->waited_for].end, Spent::late_rank, worker(rank_).gpu);
    return record->waited_for;
  }

  const OpRecord& go_back_through_call(const CallRecord& call, std::uint32_t slot) {
    const auto record_of = [&](std::uint32_t one) -> const OpRecord& {
      return logged(folding_.slot_ranks[call.group][one]).ops[log_.call_ops[call.first_op + one]];
    };
    const auto slots = folding_.member_slots[call.group];
    joins_.clear();
    for (const std::uint32_t one : slots) joins_.push_back(record_of(one).start);
    Rank member = std::ranges::find(slots, slot) - slots.begin();
    if (call.plan == no_plan) {
      member = std::ranges::max_element(joins_) - joins_.begin();
    } else if (call.messages != nullptr) {
      member = follow_messages(path_, past_, plans_[call.plan], *call.messages, joins_, member);
    } else {
      member = summariser_.go_back(path_, call, joins_, member);
    }
    rank_ = folding_.slot_ranks[call.group][slots[member]];
    return record_of(slots[member]);
  }

  CriticalPath finished() {
    CriticalPath path{.segments = std::move(path_.segments), .is_summarised = !log_.keeps_messages};
    std::ranges::reverse(path.segments);
    for (const std::string& label : plans_.workload().jobs[worker(rank_).job].program->labels)
      path.by_label.emplace_back(label, Duration{});
    for (const PathSegment& segment : path.segments) {
      path.totals.at(static_cast<std::size_t>(segment.kind)) += segment.to - segment.from;
      path.by_label[segment.label].second += segment.to - segment.from;
    }
    return path;
  }

  const Plans& plans_;
  const OpLog& log_;
  const Folding& folding_;
  Stragglers stragglers_;
  PastNetwork past_;
  CallSummariser summariser_;
  PathBuilder path_;
  std::int64_t iteration_;
  std::uint32_t rank_ = 0;
  std::vector<Duration> joins_;
};

}  // namespace

CriticalPath critical_path(const Simulation& simulation, const OpLog& log, std::int64_t trial,
                           Meter meter) {
  return PathFinder{simulation, log, {simulation.scenario().seed, trial}, meter}.find();
}

}  // namespace collsim
