#include "sim/steps/walker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/engine/unfinished.hpp"

namespace collsim {

Walker::Walker(const Jobs& jobs, const CourierSetting& setting, Courier& courier)
    : jobs_{jobs}, setting_{setting}, courier_{courier}, runs_(setting.plans.all().size()) {
  std::size_t marks = 0;
  for (const Job& job : jobs.jobs) {
    const StepGraph& graph = *job.graph;
    for (std::size_t worker = 0; worker < graph.workers.size(); ++worker) {
      const Program& program = graph.programs[graph.workers[worker].program];
      gpus_.push_back({.id = job.gpus[worker],
                       .job = static_cast<std::uint32_t>(states_.size()),
                       .program = &program,
                       .seats = graph.workers[worker].seats.data(),
                       .first_lane = static_cast<LaneId>(lanes_.size()),
                       .first_mark = marks});
      lanes_.resize(lanes_.size() + program.lanes.size());
      marks += program.mark_labels.size();
    }
    states_.push_back({&graph, std::vector<Gathering*>(graph.groups.size()),
                       std::vector<LabelTimes>(graph.labels.size())});
  }
  marks_.resize(marks);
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
  std::fill_n(marks_.begin() + own.first_mark, own.program->mark_labels.size(), MarkState{});
  own.open_lanes = static_cast<std::uint32_t>(own.program->lanes.size());
  for (LaneId lane = own.open_lanes; lane-- > 0;) {
    const std::vector<Step>& steps = own.program->lanes[lane];
    lanes_[own.first_lane + lane] = {steps.data(), steps.data() + steps.size(), {start}, gpu};
    runnable_.push_back(own.first_lane + lane);
  }
}

void Walker::end_iteration(std::uint32_t gpu) {
  Gpu& own = gpus_[gpu];
  const auto lanes = std::span{lanes_}.subspan(own.first_lane, own.program->lanes.size());
  const auto latest =
      std::ranges::max_element(lanes, {}, [](const Lane& lane) { return lane.last.time; });
  if (latest != lanes.begin()) {
    account_gap(own, (latest->end - 1)->label, lanes.front().last.time, latest->last);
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
  Lane& lane = lanes_[id];
  Gpu& gpu = gpus_[lane.gpu];
  while (lane.next != lane.end) {
    const Step& step = *lane.next;
    const std::optional<Ending> ready = last_awaited(id, step);
    if (!ready) return;
    if (step.exchange != Step::computes) return join(id, step, *ready);
    const Duration end = setting_.stragglers.finish(gpu.id, ready->time, step.work);
    if (id == gpu.first_lane) {
      states_[gpu.job].totals[step.label].computing += end - ready->time;
      tell(gpu, step.label, Doing::computing, {ready->time, end});
    }
    complete_step(lane, {end});
  }
  if (--gpu.open_lanes == 0) end_iteration(lane.gpu);
}

/// Parks the lane, and gives nothing, while a step that it waits for has not ended.
std::optional<Walker::Ending> Walker::last_awaited(LaneId id, const Step& step) {
  Lane& lane = lanes_[id];
  const Gpu& gpu = gpus_[lane.gpu];
  Ending latest = lane.last;
  MarkId awaited = no_mark;
  for (const MarkId mark : step.after) {
    MarkState& state = marks_[gpu.first_mark + mark];
    if (state.ending.time == never) {
      lane.next_parked = std::exchange(state.parked, id);
      return std::nullopt;
    }
    if (state.ending.time <= latest.time) continue;
    latest = state.ending;
    awaited = mark;
  }
  if (id == gpu.first_lane && awaited != no_mark) {
    account_gap(gpu, gpu.program->mark_labels[awaited], lane.last.time, latest);
  }
  return latest;
}

void Walker::complete_step(Lane& lane, Ending ending) {
  lane.last = ending;
  const MarkId mark = (lane.next++)->mark;
  if (mark == no_mark) return;
  MarkState& state = marks_[gpus_[lane.gpu].first_mark + mark];
  state.ending = ending;
  for (LaneId id = state.parked; id != no_lane; id = lanes_[id].next_parked)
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

Walker::Gathering& Walker::open_gathering(const Gpu& gpu, const Step& step) {
  if (spare_.empty()) spare_.push_back(&gatherings_.emplace_back());
  Gathering& gathering = *spare_.back();
  spare_.pop_back();
  const StepGraph& graph = *states_[gpu.job].graph;
  const std::uint32_t group = gpu.seats[step.seat].group;
  const auto members = static_cast<std::uint32_t>(graph.groups[group].size());
  if (graph.exchanges[step.exchange]) {
    gathering.plan = setting_.plans.find(gpu.job, group, step.exchange);
    // No two runs of any plans may draw the same jitter.
    gathering.series =
        static_cast<std::int64_t>(hash_of(gathering.plan, runs_[gathering.plan]++) >> 33U);
  }
  gathering.exchange = step.exchange;
  gathering.joins.assign(members, never);
  gathering.lanes.resize(members);
  gathering.absent = gathering.unfinished = members;
  gathering.last_join = {};
  gathering.next = nullptr;
  return gathering;
}

void Walker::join(LaneId id, const Step& step, Ending ready) {
  const Gpu& gpu = gpus_[lanes_[id].gpu];
  JobState& job = states_[gpu.job];
  const auto [group, member] = gpu.seats[step.seat];
  Gathering** place = &job.gathering[group];
  while (*place != nullptr && (*place)->joins[member] != never) place = &(*place)->next;
  if (*place == nullptr) *place = &open_gathering(gpu, step);
  Gathering& gathering = **place;
  if (gathering.exchange != step.exchange) {
    throw Unfinished{
        fmt::format("rank {} starts {} while others of its group start another collective", gpu.id,
                    job.graph->labels[step.label])};
  }
  gathering.joins[member] = setting_.stragglers.awake(gpu.id, ready.time);
  gathering.lanes[member] = id;
  gathering.last_join = std::max(gathering.last_join, gathering.joins[member]);
  lanes_[id].last = ready;
  if (--gathering.absent == 0) *place = gathering.next;

  if (job.graph->exchanges[step.exchange]) return courier_.join(gathering, member);
  if (gathering.absent > 0) return;
  for (Rank each = 0; each < gathering.joins.size(); ++each)
    leave(gathering, each, gathering.last_join);
}

void Walker::leave(Gathering& gathering, Rank member, Duration end) {
  const LaneId id = gathering.lanes[member];
  Lane& lane = lanes_[id];
  const Gpu& gpu = gpus_[lane.gpu];
  Ending ending{end, std::max(end - gathering.last_join, Duration{})};
  // A row of exchanges beside the first lane counts as one, unless it mostly waited for others.
  if (id != gpu.first_lane && gathering.last_join - lane.last.time <= ending.exchanging) {
    ending.exchanging += lane.last.exchanging;
  }
  if (id == gpu.first_lane) account_gap(gpu, lane.next->label, lane.last.time, ending);
  complete_step(lane, ending);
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
