#include "sim/studies/explain/message_path.hpp"

#include <algorithm>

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

}  // namespace

Rank follow_messages(PathBuilder& path, PastNetwork& past, const Plan& plan, const MessageLog& log,
                     std::span<const Duration> joins, Rank member) {
  return MessageFollower{path, past, plan, log, joins}.follow(member);
}

}  // namespace collsim
