#include "sim/steps/walker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/engine/unfinished.hpp"

namespace collsim {

Walker::Walker(const Jobs& jobs, const CourierSetting& setting, Courier& courier)
    : jobs_{jobs}, setting_{setting}, courier_{courier}, runs_(setting.plans.all().size()) {
  std::size_t events = 0;
  for (const Job& job : jobs.jobs) {
    const Program& graph = *job.graph;
    for (std::size_t worker = 0; worker < graph.workers.size(); ++worker) {
      const RankProgram& program = graph.programs[graph.workers[worker].program];
      gpus_.push_back({.id = job.gpus[worker],
                       .job = static_cast<std::uint32_t>(states_.size()),
                       .program = &program,
                       .memberships = graph.workers[worker].memberships.data(),
                       .first_stream = static_cast<LaneId>(streams_.size()),
                       .first_event = events});
      streams_.resize(streams_.size() + program.streams.size());
      events += program.event_labels.size();
    }
    states_.push_back({&graph, std::vector<Gathering*>(graph.groups.size()),
                       std::vector<LabelTimes>(graph.labels.size())});
  }
  events_.resize(events);
  spans_.assign(jobs.iterations, std::vector<Interval>(gpus_.size()));
}

bool Walker::run(Duration deadline) {
  for (std::uint32_t gpu = 0; gpu < gpus_.size(); ++gpu) start_iteration(gpu, Duration{});
  drain();
  const auto on_done = [&](Meeting& meeting, Rank member, Duration end) {
    const Duration shortest = setting_.plans.all()[meeting.plan].schedule.launch.shortest;
    leave(static_cast<Gathering&>(meeting), member,
          std::max(end, extended(meeting.joins[member], shortest)));
    drain();
  };
  if (!courier_.run(on_done, deadline)) return false;
  if (finished_ < gpus_.size()) report_stall();
  return true;
}

void Walker::start_iteration(std::uint32_t gpu, Duration ready) {
  Gpu& own = gpus_[gpu];
  const Duration start = setting_.stragglers.join(own.id, ready, own.iteration);
  if (start == never) {
    throw NeverJoined{
        fmt::format("rank {} ({}) never joined", own.id, setting_.network.cluster().name(own.id))};
  }
  spans_[own.iteration][gpu].start = start;
  std::fill_n(events_.begin() + own.first_event, own.program->event_labels.size(), MarkState{});
  own.open_streams = static_cast<std::uint32_t>(own.program->streams.size());
  for (LaneId stream = own.open_streams; stream-- > 0;) {
    const std::vector<Op>& steps = own.program->streams[stream];
    streams_[own.first_stream + stream] = {steps.data(), steps.data() + steps.size(), {start}, gpu};
    runnable_.push_back(own.first_stream + stream);
  }
}

void Walker::end_iteration(std::uint32_t gpu) {
  Gpu& own = gpus_[gpu];
  const auto streams = std::span{streams_}.subspan(own.first_stream, own.program->streams.size());
  const auto latest =
      std::ranges::max_element(streams, {}, [](const Lane& stream) { return stream.last.time; });
  if (latest != streams.begin()) {
    account_gap(own, (latest->end - 1)->label, streams.front().last.time, latest->last);
  }
  spans_[own.iteration][gpu].end = latest->last.time;
  if (++own.iteration < jobs_.iterations) return start_iteration(gpu, latest->last.time);
  ++finished_;
}

void Walker::drain() {
  while (!runnable_.empty()) {
    const LaneId id = runnable_.back();
    runnable_.pop_back();
    advance(id);
  }
}

void Walker::advance(LaneId id) {
  Lane& stream = streams_[id];
  Gpu& gpu = gpus_[stream.gpu];
  while (stream.next != stream.end) {
    const Op& step = *stream.next;
    const std::optional<Ending> ready = last_awaited(id, step);
    if (!ready) return;
    if (step.communication != Op::computes) return join(id, step, *ready);
    const Duration end = setting_.stragglers.finish(gpu.id, ready->time, step.work);
    if (id == gpu.first_stream) {
      states_[gpu.job].totals[step.label].computing += end - ready->time;
      tell(gpu, step.label, Doing::computing, {ready->time, end});
    }
    complete_step(stream, {end});
  }
  if (--gpu.open_streams == 0) end_iteration(stream.gpu);
}

/// Parks the stream, and gives nothing, while a step that it waits for has not ended.
std::optional<Walker::Ending> Walker::last_awaited(LaneId id, const Op& step) {
  Lane& stream = streams_[id];
  const Gpu& gpu = gpus_[stream.gpu];
  Ending latest = stream.last;
  EventId awaited = no_event;
  for (const EventId event : step.after) {
    MarkState& state = events_[gpu.first_event + event];
    if (state.ending.time == never) {
      stream.next_parked = std::exchange(state.parked, id);
      return std::nullopt;
    }
    if (state.ending.time <= latest.time) continue;
    latest = state.ending;
    awaited = event;
  }
  if (id == gpu.first_stream && awaited != no_event) {
    account_gap(gpu, gpu.program->event_labels[awaited], stream.last.time, latest);
  }
  return latest;
}

void Walker::complete_step(Lane& stream, Ending ending) {
  stream.last = ending;
  const EventId event = (stream.next++)->event;
  if (event == no_event) return;
  MarkState& state = events_[gpus_[stream.gpu].first_event + event];
  state.ending = ending;
  for (LaneId id = state.parked; id != no_stream; id = streams_[id].next_parked)
    runnable_.push_back(id);
}

void Walker::tell(const Gpu& gpu, std::uint32_t label, Doing doing, Interval span) const {
  if (!setting_.on_activity || span.end <= span.start) return;
  setting_.on_activity({static_cast<std::uint32_t>(&gpu - gpus_.data()), label, doing, span});
}

void Walker::account_gap(const Gpu& gpu, std::uint32_t label, Duration from, Ending until) {
  LabelTimes& totals = states_[gpu.job].totals[label];
  const Duration exposed = std::min(until.time - from, until.exchanging);
  totals.exposed += exposed;
  totals.waiting += until.time - from - exposed;
  tell(gpu, label, Doing::waiting, {from, until.time - exposed});
  tell(gpu, label, Doing::communicating, {until.time - exposed, until.time});
}

Walker::Gathering& Walker::open_gathering(const Gpu& gpu, const Op& step) {
  if (spare_.empty()) spare_.push_back(&gatherings_.emplace_back());
  Gathering& gathering = *spare_.back();
  spare_.pop_back();
  const Program& graph = *states_[gpu.job].graph;
  const std::uint32_t group = gpu.memberships[step.membership].group;
  const auto members = static_cast<std::uint32_t>(graph.groups[group].size());
  if (graph.communications[step.communication]) {
    gathering.plan = setting_.plans.find(gpu.job, group, step.communication);
    // No two runs of any plans may draw the same jitter.
    gathering.series =
        static_cast<std::int64_t>(hash_of(gathering.plan, runs_[gathering.plan]++) >> 33U);
  }
  gathering.communication = step.communication;
  gathering.joins.assign(members, never);
  gathering.streams.resize(members);
  gathering.absent = gathering.unfinished = members;
  gathering.last_join = {};
  gathering.next = nullptr;
  return gathering;
}

void Walker::join(LaneId id, const Op& step, Ending ready) {
  const Gpu& gpu = gpus_[streams_[id].gpu];
  JobState& job = states_[gpu.job];
  const auto [group, member] = gpu.memberships[step.membership];
  Gathering** place = &job.gathering[group];
  while (*place != nullptr && (*place)->joins[member] != never) place = &(*place)->next;
  if (*place == nullptr) *place = &open_gathering(gpu, step);
  Gathering& gathering = **place;
  if (gathering.communication != step.communication) {
    throw Unfinished{
        fmt::format("rank {} starts {} while others of its group start another collective", gpu.id,
                    job.graph->labels[step.label])};
  }
  gathering.joins[member] = setting_.stragglers.awake(gpu.id, ready.time);
  gathering.streams[member] = id;
  gathering.last_join = std::max(gathering.last_join, gathering.joins[member]);
  streams_[id].last = ready;
  if (--gathering.absent == 0) *place = gathering.next;

  if (job.graph->communications[step.communication]) return courier_.join(gathering, member);
  if (gathering.absent > 0) return;
  for (Rank each = 0; each < gathering.joins.size(); ++each)
    leave(gathering, each, gathering.last_join);
}

void Walker::leave(Gathering& gathering, Rank member, Duration end) {
  const LaneId id = gathering.streams[member];
  Lane& stream = streams_[id];
  const Gpu& gpu = gpus_[stream.gpu];
  Ending ending{end, std::max(end - gathering.last_join, Duration{})};
  // A row of collectives beside the first stream counts as one, unless it mostly waited for others.
  if (id != gpu.first_stream && gathering.last_join - stream.last.time <= ending.exchanging) {
    ending.exchanging += stream.last.exchanging;
  }
  if (id == gpu.first_stream) account_gap(gpu, stream.next->label, stream.last.time, ending);
  complete_step(stream, ending);
  runnable_.push_back(id);
  if (--gathering.unfinished == 0) spare_.push_back(&gathering);
}

void Walker::report_stall() const {
  for (std::size_t job = 0; job < states_.size(); ++job) {
    const JobState& state = states_[job];
    for (std::size_t group = 0; group < state.gathering.size(); ++group) {
      const Gathering* stuck = state.gathering[group];
      if (stuck == nullptr) continue;
      const auto gpu_of = [&](auto join) {
        return jobs_.jobs[job].gpus[state.graph->groups[group][join - stuck->joins.begin()]];
      };
      const auto there = std::ranges::min_element(stuck->joins);
      throw Unfinished{
          fmt::format("deadlock: rank {} waits in a collective that rank {} never reaches",
                      gpu_of(there), gpu_of(std::ranges::find(stuck->joins, never)))};
    }
  }
  throw Unfinished{"deadlock: some steps of one GPU wait for each other"};
}

std::vector<JobTimes> Walker::job_times() const {
  std::vector<JobTimes> all;
  auto first = spans_.back().begin();
  for (const JobState& job : states_) {
    const auto workers = std::ssize(job.graph->workers);
    JobTimes& times = all.emplace_back();
    times.time = times.idle =
        std::ranges::max_element(first, first + workers, {}, &Interval::end)->end;
    first += workers;
    for (const auto& [computing, exposed, waiting] : job.totals) {
      times.by_label.push_back({computing / workers, exposed / workers, waiting / workers});
      times.idle -= (computing + exposed + waiting) / workers;
    }
    times.idle = std::max(times.idle, Seconds{});
  }
  return all;
}

}  // namespace collsim
