#include "sim/studies/replay/job_graph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "sim/studies/replay/dependencies.hpp"
#include "sim/studies/replay/tidying.hpp"
#include "topologies/hash.hpp"

namespace collsim {

namespace {

Jagged<std::uint32_t> followers_of(const Jagged<std::uint32_t>& waits) {
  return Jagged<std::uint32_t>::filed(waits.rows(), [&](const auto& file) {
    for (std::uint32_t op = 0; op < waits.rows(); ++op) {
      for (const std::uint32_t earlier : waits[op]) file(earlier, op);
    }
  });
}

std::vector<std::size_t> row_sizes(const Jagged<std::uint32_t>& table) {
  std::vector<std::size_t> sizes(table.rows());
  for (std::size_t row = 0; row < sizes.size(); ++row) sizes[row] = table[row].size();
  return sizes;
}

bool is_first_in_step(const RecordedJob& job, std::uint32_t op) {
  return op == 0 || job.ops[op - 1].worker != job.ops[op].worker ||
         job.ops[op - 1].step != job.ops[op].step;
}

/// A call does not wait for the pass that launches it.
void drop_pass(std::vector<std::uint32_t>& waits, const auto& passes, std::uint32_t running) {
  std::erase_if(waits, [&](std::uint32_t op) { return passes[op].first == passes[running].first; });
}

}  // namespace

JobGraph::JobGraph(RecordedJob job) : job_{std::move(job)}, grid_{grid_of(job_)} {
  put_steps_in_order(job_);
  add_implied_hops(job_, grid_);
  facts_.resize(job_.ops.size());
  calls_ = match_calls(job_, grid_);
  align_clocks();
  find_dependencies();
  find_own_times();
  join_batched_hops();
  find_partial_calls();
  order_events();
}

// Each run of steps on one clock is moved to begin at 0.
void JobGraph::align_clocks() {
  const std::vector<Seconds> offsets = clock_offsets(job_, calls_);
  largest_offset_ = std::ranges::max(offsets) - std::ranges::min(offsets);
  std::vector<Seconds> begins(job_.steps.size(), Seconds::max());
  std::vector<Seconds> ends(job_.steps.size(), Seconds::min());
  for (std::size_t number = 0; number < facts_.size(); ++number) {
    const RecordedOp& op = job_.ops[number];
    const std::int64_t step = op.step;
    begins[step] = std::min(begins[step], op.start - offsets[op.worker]);
    ends[step] = std::max(ends[step], op.end - offsets[op.worker]);
  }
  std::vector<Seconds> origins = begins;
  continues_.resize(job_.steps.size());
  for (std::size_t step = 1; step < job_.steps.size(); ++step) {
    const Seconds before = ends[step - 1] - begins[step - 1];
    continues_[step] =
        job_.steps[step] == job_.steps[step - 1] + 1 && ends[step] > ends[step - 1] &&
        begins[step] > begins[step - 1] + before / 20 && begins[step] < ends[step - 1] + before;
    if (continues_[step]) origins[step] = origins[step - 1];
  }
  for (std::size_t number = 0; number < facts_.size(); ++number) {
    RecordedOp& op = job_.ops[number];
    const Seconds shift = offsets[op.worker] + origins[op.step];
    op.start -= shift;
    op.end -= shift;
  }
}

bool JobGraph::follows_a_step(std::uint32_t number) const {
  if (number == 0) return false;
  const RecordedOp& op = job_.ops[number];
  const RecordedOp& before = job_.ops[number - 1];
  return before.worker == op.worker && continues_[op.step] && before.step + 1 == op.step;
}

void JobGraph::note_waits(std::uint32_t number, std::span<const std::uint32_t> waits) {
  Seconds ready{};
  for (const std::uint32_t earlier : waits) {
    ready = std::max(ready, job_.ops[earlier].end);
    waits_.push(earlier);
  }
  const RecordedOp& op = job_.ops[number];
  recorded_.gap[number] = job_.kinds[op.kind].is_implied ? 0 : (op.start - ready).count() + op.idle;
}

void JobGraph::find_dependencies() {
  std::optional<DependencyFinder> finder;
  std::optional<std::uint32_t> last_before;  // to end, in the worker's step before
  std::optional<std::uint32_t> last_to_end;
  const std::vector<Launch> passes = whole_passes();
  bool has_computed = false;
  const auto is_call = [&](std::uint32_t op) {
    return !job_.computes(op) && !job_.kinds[job_.ops[op].kind].is_wait();
  };
  recorded_.gap.resize(facts_.size());
  for (std::uint32_t number = 0; number < facts_.size(); ++number) {
    const RecordedOp& op = job_.ops[number];
    if (is_first_in_step(job_, number)) {
      finder.emplace(job_, grid_.chunks);
      last_before = follows_a_step(number) ? last_to_end : std::nullopt;
      last_to_end = number;
      has_computed = false;
    }
    if (op.end > job_.ops[*last_to_end].end) last_to_end = number;
    std::vector<std::uint32_t> waits = finder->waits_of(number);
    if (passes[number].first != number || facts_[number].gate) std::erase_if(waits, is_call);
    facts_[number].opens_step = waits.empty() || (job_.computes(number) && !has_computed);
    const auto running = is_call(number) ? finder->running() : std::nullopt;
    const bool is_launched = running && !job_.kinds[op.kind].is_implied;
    if (is_launched) drop_pass(waits, passes, *running);
    has_computed |= job_.computes(number);
    if (waits.empty() && last_before && (!running || facts_[number].opens_step))
      waits.push_back(*last_before);
    note_waits(number, waits);
    facts_[number].starts_beside_compute = running.has_value();
    if (is_launched) note_launch(number, passes[*running]);
    waits_.end_row();
  }
}

// A pass's waits are one row at its end, though they were spread through it. A
// call that started as soon as its stream was free may have been launched long before.
void JobGraph::note_launch(std::uint32_t number, Launch launch) {
  const Seconds start = job_.ops[launch.first].start;
  const Seconds length = job_.ops[launch.last].end - start;
  if (length <= Seconds{} || recorded_.gap[number] < batched_within.count()) return;
  launch.share = (job_.ops[number].start - start) / length;
  recorded_.gap[number] = 0;
  facts_[number].launch = launch;
  waits_.push(launch.last);
}

std::vector<JobGraph::Launch> JobGraph::whole_passes() {
  std::vector<Launch> spans(job_.ops.size());
  std::optional<std::uint32_t> pass;
  for (std::uint32_t op = 0; op < spans.size(); ++op) {
    const OpKind& kind = job_.kinds[job_.ops[op].kind];
    spans[op] = {op, op};
    if (job_.computes(op)) pass = op;
    if (!pass || !kind.is_wait() || job_.ops[*pass].worker != job_.ops[op].worker ||
        job_.ops[*pass].step != job_.ops[op].step)
      continue;
    facts_[op].gate = gate_of(op, spans[*pass]);
    if (facts_[op].gate ||
        (kind.scope != OpKind::Scope::tensor && kind.scope != OpKind::Scope::replicas))
      continue;
    for (std::uint32_t part = *pass; part <= op; ++part) {
      if (part == op || spans[part].first == *pass) spans[part] = {*pass, op};
    }
  }
  return spans;
}

// A pass's waits for its replicas grow as the pass gets quicker, since the calls that it
// launched take as long as before. The last of those to end in time held it back, unless it
// went on launching others, as one does that keeps step with a slow peer.
std::optional<JobGraph::Gate> JobGraph::gate_of(std::uint32_t wait, Launch pass) const {
  const RecordedOp& op = job_.ops[wait];
  const auto is_among_replicas = [&](const RecordedOp& one, bool waits) {
    const OpKind& kind = job_.kinds[one.kind];
    return kind.scope == OpKind::Scope::replicas && kind.is_wait() == waits;
  };
  if (!is_among_replicas(op, true) || op.end <= op.start) return std::nullopt;
  std::unordered_map<std::uint32_t, Seconds> busy_until;  // by kind
  std::optional<std::uint32_t> last;
  for (std::uint32_t at = pass.first; at < job_.ops.size(); ++at) {
    const RecordedOp& call = job_.ops[at];
    if (call.worker != op.worker || call.step != op.step || call.start >= op.end) break;
    const bool was_launched = at < wait || call.start - busy_until[call.kind] < batched_within;
    if (!is_among_replicas(call, false) || call.end > op.end) continue;
    if (!was_launched && call.end - call.start > (op.end - op.start) / 8) return std::nullopt;
    if (!was_launched) continue;
    busy_until[call.kind] = call.end;
    if (!last || call.end > job_.ops[*last].end) last = at;
  }
  if (!last) return std::nullopt;
  pass.share =
      (op.end - job_.ops[*last].end) / (job_.ops[pass.last].end - job_.ops[pass.first].start);
  return pass.share <= 1 ? std::optional{Gate{*last, pass}} : std::nullopt;
}

void JobGraph::find_partial_calls() {
  std::unordered_map<std::uint64_t, bool> known;
  for (std::uint32_t number = 0; number < facts_.size(); ++number) {
    if (job_.computes(number)) continue;
    const RecordedOp& op = job_.ops[number];
    const auto [lacks_some, is_new] = known.try_emplace(hash_of(op.worker, op.kind, op.group));
    const bool is_hop = job_.kinds[op.kind].is_hop();
    if (is_new && !is_hop) lacks_some->second = !absent_from(job_, grid_, op).empty();
    facts_[number].is_partial =
        lacks_some->second || calls_.members[calls_.call_of[number]].size() == 1;
  }
}

void JobGraph::find_own_times() {
  recorded_.own.reserve(facts_.size());
  for (const RecordedOp& op : job_.ops)
    recorded_.own.push_back((op.end - op.start).count() - op.idle);
  for (std::size_t call = 0; call < calls_.members.rows(); ++call) {
    const std::span<const std::uint32_t> members = calls_.members[call];
    Seconds last_start = Seconds::min();
    for (const std::uint32_t member : members)
      last_start = std::max(last_start, job_.ops[member].start);
    for (const std::uint32_t member : members) {
      const RecordedOp& op = job_.ops[member];
      const OpKind& kind = job_.kinds[op.kind];
      if (facts_[member].gate) {
        recorded_.own[member] = 0;
        continue;
      }
      // A pass's waits are one row at its end, so they may end before the last member's pass does.
      const bool may_lead = kind.is_implied ? kind.scope == OpKind::Scope::receive
                                            : kind.is_wait() && op.end > op.start;
      // A send into a buffer ends long before its peer has come. Just before, it is only the
      // clocks.
      facts_[member].waits_for_call =
          may_lead || (!kind.is_implied && op.end + (op.end - op.start) / 4 >= last_start);
      if (facts_[member].waits_for_call)
        recorded_.own[member] = std::max((op.end - last_start).count(), may_lead ? -HUGE_VAL : 0.0);
    }
  }
}

// A send and a receive that are batched end together, when the later of their peers is done.
void JobGraph::join_batched_hops() {
  for (std::size_t number = 1; number < facts_.size(); ++number) {
    const RecordedOp& op = job_.ops[number];
    const RecordedOp& before = job_.ops[number - 1];
    if (op.worker != before.worker || !job_.kinds[op.kind].is_hop() ||
        !job_.kinds[before.kind].is_hop() || job_.kinds[op.kind].is_implied ||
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
  std::vector<std::size_t> waiting = row_sizes(waits_);
  std::vector<std::size_t> absent = row_sizes(calls_.members);
  std::vector<bool> has_ended(ops);
  for (std::uint32_t op = 0; op < ops; ++op) {
    if (waiting[op] == 0) events_.push_back(2 * op);
  }
  const auto force_end = [&](std::uint32_t op) {
    if (!has_ended[op]) events_.push_back(2 * op + 1);
    has_ended[op] = true;
  };
  std::unordered_map<std::uint32_t, std::uint32_t> held_by;  // the wait that each gate holds
  const auto end = [&](std::uint32_t op) {
    const auto& gate = facts_[op].gate;
    if (!gate || has_ended[gate->call]) return force_end(op);
    held_by[gate->call] = op;
  };
  const auto after_end = [&](std::uint32_t op) {
    if (const auto held = held_by.find(op); held != held_by.end()) force_end(held->second);
    for (const std::uint32_t later : followers[op]) {
      if (--waiting[later] == 0) events_.push_back(2 * later);
    }
  };
  const auto after_start = [&](std::uint32_t op) {
    if (!facts_[op].waits_for_call) end(op);
    const std::uint32_t call = calls_.call_of[op];
    if (call != MatchedCalls::none && --absent[call] == 0)
      std::ranges::for_each(calls_.members[call], end);
  };
  std::uint32_t stuck = 0;
  for (std::size_t next = 0; next < 2 * std::size_t{ops}; ++next) {
    while (next == events_.size()) force_end(stuck++);
    events_[next] % 2 == 1 ? after_end(events_[next] / 2) : after_start(events_[next] / 2);
  }
}

JobGraph::Replay JobGraph::replay(const OpTimes& times) const {
  Replay replay{std::vector<double>(facts_.size()), std::vector<double>(facts_.size())};
  std::vector<double> last_starts(calls_.members.rows());
  for (const std::uint32_t event : events_) {
    const std::uint32_t op = event / 2;
    const std::uint32_t call = calls_.call_of[op];
    if (event % 2 == 1) {
      const double begins = facts_[op].waits_for_call ? last_starts[call] : replay.starts[op];
      replay.ends[op] = std::max(begins + times.own[op], replay.starts[op]);
      if (const auto& gate = facts_[op].gate) {
        const auto [first, last, share] = gate->rest;
        replay.ends[op] =
            std::max(replay.starts[op],
                     replay.ends[gate->call] + share * (replay.ends[last] - replay.starts[first]));
      }
      continue;
    }
    double ready = 0;
    const auto [first, last, share] = facts_[op].launch;
    for (const std::uint32_t earlier : waits_[op]) {
      ready = std::max(ready, earlier == last
                                  ? std::lerp(replay.starts[first], replay.ends[last], share)
                                  : replay.ends[earlier]);
    }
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
  times.assign(job_.steps.size(), 0);
  for (std::size_t op = 0; op < facts_.size(); ++op)
    times[job_.ops[op].step] = std::max(times[job_.ops[op].step], replay.ends[op]);
  for (std::size_t step = times.size() - 1; step > 0; --step)
    times[step] -= continues_[step] ? times[step - 1] : 0;
}

Seconds JobGraph::Replay::mean_step() const {
  return Seconds{std::reduce(step_times.begin(), step_times.end()) / step_times.size()};
}

}  // namespace collsim
