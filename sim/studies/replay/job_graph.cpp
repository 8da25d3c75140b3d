#include "sim/studies/replay/job_graph.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "sim/studies/replay/dependencies.hpp"

namespace collsim {

namespace {

Jagged<std::uint32_t> followers_of(const Jagged<std::uint32_t>& waits) {
  return Jagged<std::uint32_t>::filed(waits.rows(), [&](const auto& file) {
    for (std::uint32_t op = 0; op < waits.rows(); ++op) {
      for (const std::uint32_t earlier : waits[op]) file(earlier, op);
    }
  });
}

}  // namespace

JobGraph::JobGraph(RecordedJob job)
    : job_{std::move(job)}, grid_{grid_of(job_)}, facts_(job_.ops.size()) {
  std::ranges::stable_sort(job_.ops, {}, [](const RecordedOp& op) {
    return std::tie(op.worker, op.step, op.start, op.end);
  });
  calls_ = match_calls(job_, grid_.stages);
  number_steps();
  align_clocks();
  find_dependencies();
  find_own_times();
  order_events();
}

void JobGraph::number_steps() {
  for (const RecordedOp& op : job_.ops) {
    if (steps_.empty() || steps_.back() != op.step) steps_.push_back(op.step);
  }
  std::ranges::sort(steps_);
  steps_.erase(std::ranges::unique(steps_).begin(), steps_.end());
  for (std::size_t op = 0; op < facts_.size(); ++op)
    facts_[op].step = std::ranges::lower_bound(steps_, job_.ops[op].step) - steps_.begin();
}

// Each run of steps on one clock is moved to begin at 0.
void JobGraph::align_clocks() {
  const std::vector<Seconds> offsets = clock_offsets(job_, calls_);
  largest_offset_ = std::ranges::max(offsets) - std::ranges::min(offsets);
  std::vector<Seconds> begins(steps_.size(), Seconds::max());
  std::vector<Seconds> ends(steps_.size(), Seconds::min());
  for (std::size_t number = 0; number < facts_.size(); ++number) {
    const RecordedOp& op = job_.ops[number];
    const std::uint32_t step = facts_[number].step;
    begins[step] = std::min(begins[step], op.start - offsets[op.worker]);
    ends[step] = std::max(ends[step], op.end - offsets[op.worker]);
  }
  std::vector<Seconds> origins = begins;
  continues_.resize(steps_.size());
  for (std::size_t step = 1; step < steps_.size(); ++step) {
    const Seconds before = ends[step - 1] - begins[step - 1];
    continues_[step] = steps_[step] == steps_[step - 1] + 1 && ends[step] > ends[step - 1] &&
                       begins[step] > begins[step - 1] + before / 20 &&
                       begins[step] < ends[step - 1] + before;
    if (continues_[step]) origins[step] = origins[step - 1];
  }
  for (std::size_t number = 0; number < facts_.size(); ++number) {
    RecordedOp& op = job_.ops[number];
    const Seconds shift = offsets[op.worker] + origins[facts_[number].step];
    op.start -= shift;
    op.end -= shift;
  }
}

void JobGraph::find_dependencies() {
  std::optional<DependencyFinder> finder;
  std::optional<std::uint32_t> last_before;  // to end, in the worker's step before
  std::optional<std::uint32_t> last_to_end;
  bool has_computed = false;
  recorded_.gap.resize(facts_.size());
  for (std::uint32_t number = 0; number < facts_.size(); ++number) {
    const RecordedOp& op = job_.ops[number];
    const std::uint32_t step = facts_[number].step;
    const bool same_worker = number > 0 && job_.ops[number - 1].worker == op.worker;
    if (!same_worker || facts_[number - 1].step != step) {
      finder.emplace(job_, grid_.chunks);
      const bool follows = same_worker && continues_[step] && facts_[number - 1].step + 1 == step;
      last_before = follows ? last_to_end : std::nullopt;
      last_to_end.reset();
      has_computed = false;
    }
    if (!last_to_end || op.end > job_.ops[*last_to_end].end) last_to_end = number;
    std::vector<std::uint32_t> waits = finder->waits_of(number);
    facts_[number].opens_step = waits.empty() || (job_.computes(number) && !has_computed);
    has_computed = has_computed || job_.computes(number);
    facts_[number].starts_beside_compute = !job_.computes(number) && finder->is_computing();
    if (waits.empty() && last_before) waits.push_back(*last_before);
    Seconds ready{};
    for (const std::uint32_t earlier : waits) {
      ready = std::max(ready, job_.ops[earlier].end);
      waits_.push(earlier);
    }
    waits_.end_row();
    recorded_.gap[number] = (op.start - ready).count();
  }
}

void JobGraph::find_own_times() {
  recorded_.own.reserve(facts_.size());
  for (const RecordedOp& op : job_.ops) recorded_.own.push_back((op.end - op.start).count());
  for (std::size_t call = 0; call < calls_.members.rows(); ++call) {
    const std::span<const std::uint32_t> members = calls_.members[call];
    Seconds last_start = Seconds::min();
    for (const std::uint32_t member : members)
      last_start = std::max(last_start, job_.ops[member].start);
    for (const std::uint32_t member : members) {
      const RecordedOp& op = job_.ops[member];
      facts_[member].is_unmatched = members.size() == 1 && job_.kinds[op.kind].is_hop();
      // A send into a buffer ends long before its peer has come. Just before, it is only the
      // clocks.
      facts_[member].waits_for_call = op.end + (op.end - op.start) / 4 >= last_start;
      if (facts_[member].waits_for_call)
        recorded_.own[member] = std::max((op.end - last_start).count(), 0.0);
    }
  }
  // A send and a receive that are batched end together, when the later of their peers is done.
  for (std::size_t number = 1; number < facts_.size(); ++number) {
    const RecordedOp& op = job_.ops[number];
    const RecordedOp& before = job_.ops[number - 1];
    if (op.worker != before.worker || !job_.kinds[op.kind].is_hop() ||
        !job_.kinds[before.kind].is_hop() ||
        abs(op.start - before.start) + abs(op.end - before.end) > batched_within)
      continue;
    recorded_.own[number] = recorded_.own[number - 1] =
        std::min(recorded_.own[number], recorded_.own[number - 1]);
  }
}

// Kahn's algorithm. Where a damaged trace makes a cycle, a call does not wait for all its members.
void JobGraph::order_events() {
  const auto ops = static_cast<std::uint32_t>(facts_.size());
  const auto followers = followers_of(waits_);
  std::vector<std::size_t> waiting(ops);
  std::vector<std::size_t> absent(calls_.members.rows());
  std::vector<bool> has_ended(ops);
  for (std::size_t call = 0; call < absent.size(); ++call)
    absent[call] = calls_.members[call].size();
  for (std::uint32_t op = 0; op < ops; ++op) {
    if (waiting[op] = waits_[op].size(); waiting[op] == 0) events_.push_back(2 * op);
  }
  const auto end = [&](std::uint32_t op) {
    if (!has_ended[op]) events_.push_back(2 * op + 1);
    has_ended[op] = true;
  };
  std::uint32_t stuck = 0;
  for (std::size_t next = 0; next < 2 * std::size_t{ops}; ++next) {
    while (next == events_.size()) end(stuck++);
    const std::uint32_t op = events_[next] / 2;
    if (events_[next] % 2 == 1) {
      for (const std::uint32_t later : followers[op]) {
        if (--waiting[later] == 0) events_.push_back(2 * later);
      }
      continue;
    }
    if (!facts_[op].waits_for_call) end(op);
    if (const std::uint32_t call = calls_.call_of[op];
        call != MatchedCalls::none && --absent[call] == 0)
      std::ranges::for_each(calls_.members[call], end);
  }
}

JobGraph::Replay JobGraph::replay(const OpTimes& times) const {
  Replay replay{std::vector<double>(facts_.size()), std::vector<double>(facts_.size())};
  std::vector<double> last_starts(calls_.members.rows());
  for (const std::uint32_t event : events_) {
    const std::uint32_t op = event / 2;
    const std::uint32_t call = calls_.call_of[op];
    if (event % 2 == 1) {
      replay.ends[op] =
          (facts_[op].waits_for_call ? last_starts[call] : replay.starts[op]) + times.own[op];
      continue;
    }
    double ready = 0;
    for (const std::uint32_t earlier : waits_[op]) ready = std::max(ready, replay.ends[earlier]);
    replay.starts[op] = ready + times.gap[op];
    if (call != MatchedCalls::none)
      last_starts[call] = std::max(last_starts[call], replay.starts[op]);
  }
  time_steps(replay);
  return replay;
}

JobGraph::Replay JobGraph::observed() const {
  Replay replay;
  for (const RecordedOp& op : job_.ops) {
    replay.starts.push_back(op.start.count());
    replay.ends.push_back(op.end.count());
  }
  time_steps(replay);
  return replay;
}

void JobGraph::time_steps(Replay& replay) const {
  std::vector<double>& times = replay.step_times;
  times.assign(steps_.size(), 0);
  for (std::size_t op = 0; op < facts_.size(); ++op)
    times[facts_[op].step] = std::max(times[facts_[op].step], replay.ends[op]);
  for (std::size_t step = times.size() - 1; step > 0; --step)
    times[step] -= continues_[step] ? times[step - 1] : 0;
}

Seconds JobGraph::Replay::mean_step() const {
  return Seconds{std::reduce(step_times.begin(), step_times.end()) / step_times.size()};
}

}  // namespace collsim
