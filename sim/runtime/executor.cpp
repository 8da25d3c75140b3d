#include "sim/runtime/executor.hpp"

#include <fmt/core.h>

#include <utility>

#include "sim/engine/meter.hpp"
#include "topologies/hash.hpp"
#include "topologies/prefetch.hpp"

namespace collsim {

ProgramExecutor::ProgramExecutor(const Cluster& cluster, const Plans& plans, const Folding& folding,
                                 const Stragglers& stragglers, Observers observers)
    : cluster_{cluster},
      plans_{plans},
      folding_{folding},
      stragglers_{stragglers},
      on_join_{std::move(observers.on_join)},
      joins_together_{observers.joins_together},
      on_end_{std::move(observers.on_end)},
      log_{observers.log},
      meter_{observers.meter} {
  for (const Job& job : plans.workload().jobs) {
    time_spent_.emplace_back(job.program->labels.size());
    call_times_.emplace_back(job.program->communications.size());
  }
  seat_ranks();
  seat_groups();
  if (log_ != nullptr) log_->ranks.resize(ranks_.size());
}

ProgramExecutor::ProgramFacts::ProgramFacts(const RankProgram& program)
    : events{program}, work_before{Duration{}} {
  for (const Op& op : program.streams.front())
    work_before.push_back(extended(work_before.back(), op.work));
  for (StreamId stream = 0; stream < program.streams.size(); ++stream) {
    for (const Op& op : program.streams[stream]) {
      streams.resize(std::max<std::size_t>(streams.size(), op.membership + 1));
      if (op.communication != Op::computes) streams[op.membership] = stream;
    }
  }
}

void ProgramExecutor::seat_ranks() {
  const std::vector<Roster::PlacedWorker>& workers = plans_.roster().workers;
  std::size_t cells = 0;
  for (const std::uint32_t worker : folding_.workers.first_member) {
    const RankProgram* program = workers[worker].program;
    cells += facts_.try_emplace(program, *program).first->second.events.cells;
  }
  cells_.resize(cells);
  Ending* next_cell = cells_.data();
  StreamId streams = 0;
  for (std::uint32_t rank = 0; rank < folding_.workers.count(); ++rank) {
    const Roster::PlacedWorker& worker = workers[folding_.workers.first_member[rank]];
    const ProgramFacts& own = facts_.at(worker.program);
    ranks_.push_back({worker.gpu, streams, next_cell, own.events.places.data(),
                      folding_.slots[rank].data(), time_spent_[worker.job].data(),
                      folding_.workers.sizes[rank], 0, &own});
    streams += worker.program->streams.size();
    next_cell += own.events.cells;
  }
  streams_.resize(streams);
  open_streams_.resize(ranks_.size());
}

void ProgramExecutor::seat_groups() {
  for (const std::uint32_t group : folding_.groups.first_member) {
    for (const PlanId id : plans_.of_group(group))
      group_plans_.push({plans_[id].use.communication, id});
    group_plans_.end_row();
  }
  for (std::uint32_t group = 0; group < folding_.groups.count(); ++group) {
    const auto ranks = folding_.slot_ranks[group];
    groups_.push_back({nullptr, folding_.member_slots[group],
                       static_cast<std::uint32_t>(ranks.size()), folding_.groups.sizes[group],
                       group_plans_[group],
                       ranks.empty() ? nullptr : call_times_[worker_of(ranks.front()).job].data()});
  }
}

void ProgramExecutor::start() {
  for (std::uint32_t rank = 0; rank < ranks_.size(); ++rank)
    start_iteration(rank, worker_of(rank).start);
  drain();
}

[[gnu::flatten]] void ProgramExecutor::leave(CollectiveCall& call, std::uint32_t slot,
                                             Duration end) {
  auto& open = static_cast<OpenCall&>(call);
  if (open.absent == 0 && open.unfinished == open.streams.size() && !is_draining_) {
    for (const StreamId id : open.streams) prefetch(&streams_[id]);
  }
  release(open, slot, end);
  drain();
}

void ProgramExecutor::start_iteration(std::uint32_t rank, Duration ready) {
  SimulatedRank& own = ranks_[rank];
  const Duration start = stragglers_.join(own.gpu, ready, own.iteration);
  if (start == never)
    throw Unfinished{fmt::format("rank {} ({}) never joined", own.gpu, cluster_.name(own.gpu))};
  if (own.iteration == std::ssize(timings_)) timings_.emplace_back(ranks_.size());
  timings_[own.iteration][rank].start = start;
  const RankProgram& program = *worker_of(rank).program;
  if (log_ != nullptr) log_->ranks[rank].iterations.emplace_back().ops.resize(program.ops());
  open_streams_[rank] = static_cast<std::uint32_t>(program.streams.size());
  std::uint32_t number = program.ops();
  for (StreamId stream = open_streams_[rank]; stream-- > 0;) {
    const std::vector<Op>& ops = program.streams[stream];
    const std::uint32_t end = std::exchange(number, number - ops.size());
    streams_[own.first_stream + stream] = {ops.data(), {start}, number, end, rank};
    runnable_.push_back(own.first_stream + stream);
  }
}

void ProgramExecutor::end_iteration(std::uint32_t rank) {
  SimulatedRank& own = ranks_[rank];
  const auto streams =
      std::span{streams_}.subspan(own.first_stream, worker_of(rank).program->streams.size());
  const Ending last =
      std::ranges::max_element(streams, {}, [](const Stream& one) { return one.last.time; })->last;
  account_wait(rank, streams.front().last.time, last);
  timings_[own.iteration][rank].end = last.time;
  if (log_ != nullptr) {
    IterationLog& logged = log_->ranks[rank].iterations.back();
    logged.end = last.time;
    logged.last = last.op;
  }
  if (++own.iteration < plans_.workload().iterations) return start_iteration(rank, last.time);
  ++finished_;
}

// A call may end as it is joined, and the loop further out then takes up its streams.
void ProgramExecutor::drain() {
  if (std::exchange(is_draining_, true)) return;
  while (!runnable_.empty()) {
    const StreamId id = runnable_.back();
    runnable_.pop_back();
    meter_.check();
    advance(id);
  }
  is_draining_ = false;
}

void ProgramExecutor::advance(StreamId id) {
  const Stream& stream = streams_[id];
  while (stream.number != stream.end) {
    const Ending* ready = last_awaited(id, *stream.next);
    if (ready == nullptr) return;
    if (stream.next->communication != Op::computes) return join(id, *ready);
    compute(id, *ready);
  }
  if (--open_streams_[stream.rank] == 0) end_iteration(stream.rank);
}

/// Parks the stream, and gives null, while an event that it waits for has not happened.
const ProgramExecutor::Ending* ProgramExecutor::last_awaited(StreamId id, const Op& op) {
  Stream& stream = streams_[id];
  const SimulatedRank& rank = ranks_[stream.rank];
  const Ending* latest = &stream.last;
  for (const EventId awaited : op.after) {
    const EventCells::Place place = rank.places[awaited];
    Stream& writer = streams_[rank.first_stream + place.stream];
    if (writer.number <= place.op) {
      stream.next_parked = std::exchange(writer.parked, id);
      writer.wakes_at = std::min(writer.wakes_at, place.op);
      return nullptr;
    }
    if (rank.cells[place.cell].time > latest->time) latest = &rank.cells[place.cell];
  }
  if (id == rank.first_stream) account_wait(stream.rank, stream.last.time, *latest);
  return latest;
}

void ProgramExecutor::compute(StreamId id, const Ending& ready) {
  Stream& stream = streams_[id];
  const SimulatedRank& rank = ranks_[stream.rank];
  const Duration work = stragglers_.slowed(rank.gpu, ready.time, stream.next->work);
  const Duration end = stragglers_.finish(rank.gpu, ready.time, work);
  if (id == rank.first_stream)
    account(stream.rank, {{ready.time, end}, stream.next->label, Doing::computing});
  if (OpRecord* record = record_of(stream))
    *record = {stragglers_.awake(rank.gpu, ready.time), end, ready.op};
  complete(stream, {end, {}, stream.number, stream.next->label});
}

void ProgramExecutor::complete(Stream& stream, const Ending& ending) {
  const Op& op = *stream.next++;
  ++stream.number;
  stream.last = ending;
  if (op.event == no_event) return;
  const SimulatedRank& rank = ranks_[stream.rank];
  rank.cells[rank.places[op.event].cell] = ending;
  if (stream.number <= stream.wakes_at) return;
  stream.wakes_at = no_op;
  for (StreamId id = std::exchange(stream.parked, no_stream); id != no_stream;
       id = streams_[id].next_parked)
    runnable_.push_back(id);
}

OpRecord* ProgramExecutor::record_of(const Stream& stream) {
  return log_ == nullptr ? nullptr : &log_->ranks[stream.rank].iterations.back().ops[stream.number];
}

void ProgramExecutor::account(std::uint32_t rank, const Activity& activity) {
  const Duration length = activity.span.end - activity.span.start;
  if (length <= Duration{}) return;
  ranks_[rank].time_spent[activity.label][std::size_t(activity.doing)] +=
      length * (1.0 * ranks_[rank].workers);
  if (log_ != nullptr) log_->ranks[rank].activities.push_back(activity);
}

void ProgramExecutor::account_wait(std::uint32_t rank, Duration from, const Ending& until) {
  if (until.time <= from) return;
  const Duration met = std::max(from, until.time - until.communicating);
  account(rank, {{from, met}, until.label, Doing::waiting});
  account(rank, {{met, until.time}, until.label, Doing::communicating});
}

ProgramExecutor::OpenCall& ProgramExecutor::open_call(std::uint32_t group,
                                                      std::uint32_t communication) {
  if (spare_calls_.empty()) spare_calls_.push_back(&calls_.emplace_back());
  OpenCall& call = *spare_calls_.back();
  spare_calls_.pop_back();
  const Group& own = groups_[group];
  const std::uint32_t slots = own.slots;
  const auto found =
      std::ranges::lower_bound(own.plans, communication, {}, &GroupPlan::communication);
  call.plan = no_plan;
  if (found != own.plans.end() && found->communication == communication) {
    call.plan = found->plan;
    // No two calls may draw the same jitter.
    const std::int64_t run = found->runs++;
    call.series = plans_.initial().size() == 1
                      ? run
                      : static_cast<std::int64_t>(hash_of(call.plan, run) >> 33U);
  }
  call.group = group;
  call.communication = communication;
  call.member_slots = own.member_slots;
  call.times = own.call_times + communication;
  call.groups = own.size;
  call.joins.assign(slots, never);
  call.streams.resize(slots, boost::container::default_init);
  call.absent = call.unfinished = slots;
  call.last_join = call.shared = call.last_end = {};
  call.next = nullptr;
  if (log_ != nullptr) {
    call.number = static_cast<std::uint32_t>(log_->calls.size());
    call.record = &log_->calls.emplace_back(CallRecord{call.plan, group, log_->call_ops.size()});
    log_->call_ops.resize(log_->call_ops.size() + slots, no_op);
  }
  return call;
}

void ProgramExecutor::join(StreamId id, const Ending& ready) {
  Stream& stream = streams_[id];
  const SimulatedRank& rank = ranks_[stream.rank];
  const Op& op = *stream.next;
  const auto [group, slot] = rank.slots[op.membership];
  OpenCall** place = &groups_[group].filling;
  while (*place != nullptr && (*place)->joins[slot] != never) place = &(*place)->next;
  if (*place == nullptr) *place = &open_call(group, op.communication);
  OpenCall& call = **place;
  if (call.communication != op.communication) {
    throw Unfinished{fmt::format(
        "rank {} starts {} while others of its group start another collective", rank.gpu,
        plans_.workload().jobs[worker_of(stream.rank).job].program->labels[op.label])};
  }
  const Duration start = call.joins[slot] = stragglers_.awake(rank.gpu, ready.time);
  call.streams[slot] = id;
  call.last_join = std::max(call.last_join, start);
  stream.last = ready;
  if (OpRecord* record = record_of(stream)) {
    *record = {start, never, ready.op, call.number};
    log_->call_ops[call.record->first_op + slot] = stream.number;
  }
  if (--call.absent == 0) *place = call.next;
  if (call.absent > 0 && (joins_together_ || call.plan == no_plan)) return;
  if (call.plan != no_plan) return on_join_(call, slot);
  for (std::uint32_t each = 0; each < call.joins.size(); ++each)
    release(call, each, call.last_join);
}

void ProgramExecutor::release(OpenCall& call, std::uint32_t slot, Duration end) {
  const StreamId id = call.streams[slot];
  Stream& stream = streams_[id];
  const SimulatedRank& rank = ranks_[stream.rank];
  if (!is_draining_) {
    prefetch(&streams_[rank.first_stream]);
    prefetch(rank.slots + stream.next->membership);
    prefetch(&groups_[call.group]);
  }
  Ending ending{end, std::max(end - call.last_join, Duration{}), stream.number, stream.next->label};
  if (id == rank.first_stream) {
    account_wait(stream.rank, stream.last.time, ending);
  } else if (call.last_join - stream.last.time <= ending.communicating) {
    // A row of calls beside the first stream counts as one, unless it mostly waited for others.
    // It goes under the label of its longest part.
    if (stream.last.communicating > ending.communicating) ending.label = stream.last.label;
    ending.communicating += stream.last.communicating;
  }
  if (OpRecord* record = record_of(stream)) record->end = end;
  complete(stream, ending);
  runnable_.push_back(id);

  CallTimes& times = *call.times;
  times.longest = std::max(times.longest, end - call.joins[slot]);
  call.last_end = std::max(call.last_end, end);
  if (--call.unfinished > 0) return;
  times.calls += call.groups;
  times.total += Seconds{call.last_end - call.last_join} * call.groups;
  if (log_ != nullptr) {
    call.record->plan = call.plan;
    call.record->shared = call.shared;
  }
  if (on_end_ && call.plan != no_plan) on_end_(call, call.last_end);
  spare_calls_.push_back(&call);
}

// Any member's time will do, and of a pair it is the sender's that tells.
Duration ProgramExecutor::next_call_from(std::uint32_t group) const {
  const auto members = plans_.roster().members[folding_.groups.first_member[group]];
  Duration from{};
  for (const auto [worker, membership] : {members.front(), members.back()}) {
    const SimulatedRank& rank = ranks_[folding_.workers.class_of[worker]];
    from = std::max(from, next_join_from(rank, rank.facts->streams[membership]));
  }
  return from;
}

Duration ProgramExecutor::next_join_from(const SimulatedRank& rank, StreamId own) const {
  const Stream& first = streams_[rank.first_stream];
  const Stream& stream = streams_[rank.first_stream + own];
  const std::vector<Duration>& work_before = rank.facts->work_before;
  std::size_t due = first.number;  // how many of the first stream's operations end before
  if (stream.number == stream.end) {
    if (rank.iteration + 1 >= plans_.workload().iterations) return never;
    due = work_before.size() - 1;
  } else {
    for (const EventId awaited : stream.next->after) {
      const EventCells::Place place = rank.places[awaited];
      if (place.stream == 0) due = std::max<std::size_t>(due, place.op + 1);
    }
    if (due == first.number) return stream.last.time;
  }
  return extended(first.last.time, work_before[due] - work_before[first.number]);
}

void ProgramExecutor::report_deadlock() const {
  for (const Group& group : groups_) {
    const OpenCall* stuck = group.filling;
    if (stuck == nullptr) continue;
    const auto gpu_of = [&](const auto& join) {
      return ranks_[folding_.slot_ranks[stuck->group][join - stuck->joins.begin()]].gpu;
    };
    throw Unfinished{
        fmt::format("deadlock: rank {} waits in a collective that rank {} never reaches",
                    gpu_of(std::ranges::min_element(stuck->joins)),
                    gpu_of(std::ranges::find(stuck->joins, never)))};
  }
  throw Unfinished{"deadlock: some steps of one GPU wait for each other"};
}

std::vector<std::vector<Interval>> ProgramExecutor::take_timings() {
  const std::vector<std::uint32_t>& rank_of = folding_.workers.class_of;
  for (std::vector<Interval>& spans : timings_) {
    // A class is numbered no higher than its members, so this overwrites none that is still needed.
    spans.resize(rank_of.size());
    for (std::size_t worker = rank_of.size(); worker-- > 0;) spans[worker] = spans[rank_of[worker]];
  }
  return std::move(timings_);
}

std::vector<JobTimes> ProgramExecutor::job_times() const {
  std::vector<Duration> ends(time_spent_.size());
  for (std::uint32_t rank = 0; rank < ranks_.size(); ++rank) {
    Duration& end = ends[worker_of(rank).job];
    end = std::max(end, timings_.back()[rank].end);
  }
  std::vector<JobTimes> all;
  for (std::size_t job = 0; job < ends.size(); ++job) {
    const auto workers = std::ssize(plans_.workload().jobs[job].gpus);
    JobTimes& times = all.emplace_back(JobTimes{ends[job], {}, ends[job]});
    for (const auto& [computing, exposed, waiting] : time_spent_[job]) {
      times.by_label.push_back({computing / workers, exposed / workers, waiting / workers});
      times.idle -= (computing + exposed + waiting) / workers;
    }
    times.idle = std::max(times.idle, Seconds{});
  }
  return all;
}

}  // namespace collsim
