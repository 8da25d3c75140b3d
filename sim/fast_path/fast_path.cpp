#include "sim/fast_path/fast_path.hpp"

#include <algorithm>
#include <utility>

#include "sim/engine/unfinished.hpp"
#include "sim/fast_path/shared_links.hpp"

namespace collsim {
namespace {

/// Setting a connection up costs about as much as this many events.
constexpr std::int64_t fewest_messages_a_connection = 4;

bool starts_fit(const Folded& folded, std::span<const Duration> starts) {
  for (ConnectionId id = 0; id < starts.size(); ++id) {
    if (starts[id] != starts[folded.first_member[folded.class_of[id]]]) return false;
  }
  return true;
}

bool is_mostly_quiet(const RoutedSchedule& routed) {
  ConnectionId noisy = 0;
  for (ConnectionId id = 0; id < routed.size(); ++id) noisy += routed.noise[id].empty() ? 0 : 1;
  return noisy < routed.size() / 16 + 1;
}

}  // namespace

bool FastPath::suits(const Cluster& cluster, const Schedule& schedule, std::int64_t runs) {
  const double messages = 1.0 * schedule.messages() * runs;
  return cluster.reduce_bandwidth == unlimited &&
         messages > 1.0 * fewest_messages_a_connection * schedule.connection_count();
}

FastPath::FastPath(Network& network, const Schedule& schedule, const Draws& draws, Meter meter)
    : schedule_{schedule},
      meter_{meter},
      whole_{route_schedule(network, schedule, draws)},
      is_cut_{std::ranges::count(whole_.connections, Bandwidth{}, &RoutedConnection::top_rate) >
              0} {}

std::optional<std::vector<Duration>> FastPath::finishes(std::span<const Duration> joins,
                                                        std::int64_t series, Duration deadline) {
  if (is_cut_) return std::nullopt;
  std::vector<ConnectionTimes> times_by_connection;
  try {
    times_by_connection = pass(joins, series, deadline);
  } catch (const Unfinished&) {
    return std::nullopt;  // the events will say why, by name
  }

  std::vector<Duration> ends{joins.begin(), joins.end()};
  ends.resize(schedule_.participants.size());
  for (ConnectionId id = 0; id < schedule_.connection_count(); ++id) {
    const Connection& connection = schedule_.connections[id];
    ends[connection.from] = std::max(ends[connection.from], times_by_connection[id].left);
    ends[connection.to] = std::max(ends[connection.to], times_by_connection[id].arrived);
  }
  ends.resize(schedule_.ranks);
  last_joins_.assign(joins.begin(), joins.end());
  before_last_ = std::exchange(last_, std::move(times_by_connection));
  return ends;
}

// Without jitter, a run that all join equally much later than the last is that run again.
std::optional<Duration> FastPath::shift_since_last(std::span<const Duration> joins) const {
  if (last_joins_.empty() || !whole_.noise.items().empty()) return std::nullopt;
  const Duration shift = joins.front() - last_joins_.front();
  for (std::size_t rank = 0; rank < joins.size(); ++rank) {
    if (joins[rank] - last_joins_[rank] != shift) return std::nullopt;
  }
  return shift;
}

std::vector<ConnectionTimes> FastPath::pass(std::span<const Duration> joins, std::int64_t series,
                                            Duration deadline) {
  if (const auto shift = shift_since_last(joins)) {
    meter_.advance(1);
    std::vector<ConnectionTimes> times_by_connection = last_;
    for (auto& [began, left, arrived] : times_by_connection) {
      for (Duration* time : {&began, &left, &arrived}) *time = extended(*time, *shift);
    }
    return times_by_connection;
  }

  const auto join_of = [&](Participant who) {
    return who < joins.size() ? joins[who] : Duration{};
  };
  std::vector<Duration> starts;
  starts.reserve(schedule_.connections.size());
  for (const Connection& connection : schedule_.connections) {
    starts.push_back(std::max(join_of(connection.from), join_of(connection.to)));
  }
  if (last_joins_.empty() || (folded_ && !starts_fit(*folded_, starts))) {
    if (is_mostly_quiet(whole_)) folded_ = fold(whole_, starts);
    recurrence_ = Recurrence::of(folded_ ? folded_->routed : whole_);
  }
  const auto time_connections = [&](const RoutedSchedule& routed, std::span<const Duration> from) {
    return recurrence_ ? recurrence_->run(from, series, deadline, meter_)
                       : run_as_events(routed, from, series, deadline, meter_);
  };
  if (!folded_) return time_connections(whole_, starts);

  std::vector<Duration> folded_starts;
  folded_starts.reserve(folded_->first_member.size());
  for (const ConnectionId id : folded_->first_member) folded_starts.push_back(starts[id]);
  const std::vector<ConnectionTimes> by_class = time_connections(folded_->routed, folded_starts);
  std::vector<ConnectionTimes> times_by_connection;
  times_by_connection.reserve(starts.size());
  for (const ConnectionId connection : folded_->class_of)
    times_by_connection.push_back(by_class[connection]);
  return times_by_connection;
}

bool FastPath::last_runs_overlap() const {
  if (before_last_.empty()) return false;
  std::vector<Duration> busy_until(whole_.links.size());
  for (ConnectionId id = 0; id < whole_.size(); ++id) {
    for (const Load& load : whole_.loads[id]) {
      busy_until[load.link] = std::max(busy_until[load.link], before_last_[id].left);
    }
  }
  for (ConnectionId id = 0; id < whole_.size(); ++id) {
    Duration clear = before_last_[id].left;
    for (const Load& load : whole_.loads[id]) clear = std::max(clear, busy_until[load.link]);
    if (last_[id].began < clear) return true;
  }
  return false;
}

}  // namespace collsim
