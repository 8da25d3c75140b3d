#include "sim/shortcuts/short_cut.hpp"

#include <algorithm>
#include <utility>

#include "sim/engine/unfinished.hpp"
#include "sim/shortcuts/circuit_events.hpp"

namespace collsim {
namespace {

/// Setting a stream up costs about as much as this many events.
constexpr std::int64_t fewest_messages_a_stream = 4;

bool starts_fit(const Folded& folded, std::span<const Duration> starts) {
  for (StreamId id = 0; id < starts.size(); ++id) {
    if (starts[id] != starts[folded.first_member[folded.class_of[id]]]) return false;
  }
  return true;
}

bool is_mostly_quiet(const Circuit& circuit) {
  StreamId noisy = 0;
  for (StreamId id = 0; id < circuit.size(); ++id) noisy += circuit.noise[id].empty() ? 0 : 1;
  return noisy < circuit.size() / 16 + 1;
}

}  // namespace

bool ShortCut::suits(const Cluster& cluster, const Schedule& schedule, std::int64_t runs) {
  const double messages = 1.0 * schedule.messages() * runs;
  return cluster.reduce_bandwidth == unlimited &&
         messages > 1.0 * fewest_messages_a_stream * schedule.stream_count();
}

ShortCut::ShortCut(Network& network, const Schedule& schedule, const Draws& draws, Meter meter)
    : schedule_{schedule},
      meter_{meter},
      whole_{lay_circuit(network, schedule, draws)},
      is_cut_{std::ranges::count(whole_.lines, Bandwidth{}, &Line::top_rate) > 0} {}

std::optional<std::vector<Duration>> ShortCut::finishes(std::span<const Duration> joins,
                                                        std::int64_t series, Duration deadline) {
  if (is_cut_) return std::nullopt;
  std::vector<Passage> passages;
  try {
    passages = pass(joins, series, deadline);
  } catch (const Unfinished&) {
    return std::nullopt;  // the events will say why, by name
  }

  std::vector<Duration> ends{joins.begin(), joins.end()};
  ends.resize(schedule_.participants.size());
  for (StreamId id = 0; id < schedule_.stream_count(); ++id) {
    const Stream& stream = schedule_.streams[id];
    ends[stream.from] = std::max(ends[stream.from], passages[id].left);
    ends[stream.to] = std::max(ends[stream.to], passages[id].arrived);
  }
  ends.resize(schedule_.ranks);
  last_joins_.assign(joins.begin(), joins.end());
  before_last_ = std::exchange(last_, std::move(passages));
  return ends;
}

// Without jitter, a run that all join equally much later than the last is that run again.
std::optional<Duration> ShortCut::shift_since_last(std::span<const Duration> joins) const {
  if (last_joins_.empty() || !whole_.noise.items().empty()) return std::nullopt;
  const Duration shift = joins.front() - last_joins_.front();
  for (std::size_t rank = 0; rank < joins.size(); ++rank) {
    if (joins[rank] - last_joins_[rank] != shift) return std::nullopt;
  }
  return shift;
}

std::vector<Passage> ShortCut::pass(std::span<const Duration> joins, std::int64_t series,
                                    Duration deadline) {
  if (const auto shift = shift_since_last(joins)) {
    meter_.advance(1);
    std::vector<Passage> passages = last_;
    for (auto& [began, left, arrived] : passages) {
      for (Duration* time : {&began, &left, &arrived}) *time = extended(*time, *shift);
    }
    return passages;
  }

  const auto join_of = [&](Participant who) {
    return who < joins.size() ? joins[who] : Duration{};
  };
  std::vector<Duration> starts;
  starts.reserve(schedule_.streams.size());
  for (const Stream& stream : schedule_.streams) {
    starts.push_back(std::max(join_of(stream.from), join_of(stream.to)));
  }
  if (last_joins_.empty() || (folded_ && !starts_fit(*folded_, starts))) {
    if (is_mostly_quiet(whole_)) folded_ = fold(whole_, starts);
    recurrence_ = Recurrence::of(folded_ ? folded_->circuit : whole_);
  }
  const auto time_lines = [&](const Circuit& circuit, std::span<const Duration> from) {
    return recurrence_ ? recurrence_->run(from, series, deadline, meter_)
                       : run_as_events(circuit, from, series, deadline, meter_);
  };
  if (!folded_) return time_lines(whole_, starts);

  std::vector<Duration> folded_starts;
  folded_starts.reserve(folded_->first_member.size());
  for (const StreamId id : folded_->first_member) folded_starts.push_back(starts[id]);
  const std::vector<Passage> by_class = time_lines(folded_->circuit, folded_starts);
  std::vector<Passage> passages;
  passages.reserve(starts.size());
  for (const StreamId line : folded_->class_of) passages.push_back(by_class[line]);
  return passages;
}

bool ShortCut::last_runs_overlap() const {
  if (before_last_.empty()) return false;
  std::vector<Duration> busy_until(whole_.links.size());
  for (StreamId id = 0; id < whole_.size(); ++id) {
    for (const Load& load : whole_.loads[id]) {
      busy_until[load.link] = std::max(busy_until[load.link], before_last_[id].left);
    }
  }
  for (StreamId id = 0; id < whole_.size(); ++id) {
    Duration clear = before_last_[id].left;
    for (const Load& load : whole_.loads[id]) clear = std::max(clear, busy_until[load.link]);
    if (last_[id].began < clear) return true;
  }
  return false;
}

}  // namespace collsim
