#include "configs/recorded/profiled_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "configs/recorded/peerless_sends.hpp"

namespace collsim {
namespace {

/// A GPU that is idle for longer has waited for something.
constexpr Seconds longest_launch_gap{100e-6};

std::int64_t step_at(const ProfilerEvents& events, double time_us) {
  std::int64_t step = events.step_starts_us.empty() ? 0 : events.step_starts_us.begin()->first;
  for (const auto& [number, start_us] : events.step_starts_us) {
    if (start_us <= time_us) step = number;
  }
  return step;
}

std::optional<std::int64_t> peer_of(const GpuKernel& kernel, std::int64_t rank) {
  const std::vector<std::int64_t>& members = kernel.members;
  return members.size() == 2 ? members[members[0] == rank ? 1 : 0] : kernel.peer;
}

}  // namespace

std::int32_t ProfiledJob::group_named(const std::string& name) {
  return groups_.try_emplace(name, groups_.size()).first->second;
}

std::int32_t ProfiledJob::note_hop(const std::string& group, std::int64_t from, std::int64_t to) {
  senders_and_receivers_.emplace(from, to);
  const std::int32_t number = group_named(fmt::format("{} {} {}", group, from, to));
  job_.absent[number] = {from, to};
  return number;
}

void ProfiledJob::describe_hop(const GpuKernel& kernel, std::int64_t rank, RecordedOp& op) {
  const bool is_one_way = kernel.name == "send" || kernel.name == "recv";
  const auto peer = peer_of(kernel, rank);
  op.kind = job_.kind(is_one_way && peer ? kernel.name : "send_recv");
  const bool is_first = is_one_way ? kernel.name == "send" : rank < peer;
  if (peer) op.group = note_hop(kernel.group, is_first ? rank : *peer, is_first ? *peer : rank);
}

void ProfiledJob::describe_call(const GpuKernel& kernel, const ProfilerEvents& events,
                                bool names_groups, RecordedOp& op) {
  const std::int64_t rank = events.rank;
  const auto operation = kernel.operation();
  // Old traces show an all-to-all as sends and receives, with no group.
  if (kernel.is_deep_ep || (operation == Operation::send_recv && !names_groups)) {
    op.kind = job_.kind("all_to_all");
    // DeepEP names no group. Without one, a call is matched within its stage.
    if (kernel.is_deep_ep && !events.expert_group.empty()) {
      job_.absent[op.group = group_named(fmt::format("experts {}", events.expert_group.front()))] =
          events.expert_group;
    } else if (kernel.name == "intranode") {
      op.group = group_named(fmt::format("node {}", rank / 8));
    }
  } else if (kernel.name == "send" || kernel.name == "recv" || operation == Operation::send_recv) {
    describe_hop(kernel, rank, op);
  } else {
    op.kind = job_.kind(operation ? name_of(*operation) : "barrier");
    job_.absent[op.group = group_named(kernel.group)] = kernel.members;
  }
}

void ProfiledJob::add(std::string_view text, const Location& file, ParseContext& context) {
  const ProfilerEvents events = read_profiler_events(text, file, true);
  if (events.kernels.empty())
    throw BadInput{file, "the trace has no kernels", "profile with CUDA activity on"};
  if (std::ranges::count(job_.workers, events.rank, &RecordedWorker::rank) > 0)
    throw BadInput{file, fmt::format("an earlier trace is of rank {} too", events.rank),
                   "give one for each rank"};
  const auto worker = static_cast<std::uint32_t>(job_.workers.size());
  job_.workers.push_back({events.rank});
  if (!origin_us_) origin_us_ = events.base_ns / 1e3L + events.kernels.front().start_us;
  const bool names_groups =
      std::ranges::any_of(events.kernels, [](const GpuKernel& one) { return !one.group.empty(); });
  if (worker == 0 && !names_groups && std::ranges::any_of(events.kernels, &GpuKernel::communicates))
    context.warn(file, "the trace's collectives name no process group",
                 "they are matched in order, as if all were of one");
  std::optional<std::size_t> running;  // the operation that the next kernel may join
  Seconds last_call_end = Seconds::min();
  for (const GpuKernel& kernel : events.kernels) {
    const Seconds start{
        static_cast<double>((events.base_ns / 1e3L + kernel.start_us - *origin_us_) / 1e6L)};
    RecordedOp op{start, start + Seconds{std::max(kernel.duration_us, 0.0) / 1e6},
                  step_at(events, kernel.start_us), worker};
    if (kernel.communicates) {
      describe_call(kernel, events, names_groups, op);
      job_.ops.push_back(op);
      running.reset();  // the call may wait for what came before it
      last_call_end = op.end;
      continue;
    }
    RecordedOp* const before = running ? &job_.ops[*running] : nullptr;
    const bool waited = before != nullptr && before->end < last_call_end && last_call_end <= start;
    if (before != nullptr && before->step == op.step && !waited &&
        start < before->end + longest_launch_gap) {
      before->idle += std::max((start - before->end).count(), 0.0);
      before->end = std::max(before->end, op.end);
    } else {
      op.kind = job_.kind("compute");
      running = job_.ops.size();
      job_.ops.push_back(op);
    }
  }
}

RecordedJob ProfiledJob::finish() && {
  find_stages();
  const auto kind = std::ranges::find(job_.kinds, "send_recv", &OpKind::name) - job_.kinds.begin();
  for (const auto& [one, other] : pair_peerless_sends(job_, kind)) {
    RecordedOp& first = job_.ops[one];
    first.group = job_.ops[other].group =
        note_hop("", job_.workers[first.worker].rank, job_.workers[job_.ops[other].worker].rank);
  }
  find_stages();
  std::set<std::int64_t> traced;
  for (const RecordedWorker& worker : job_.workers) traced.insert(worker.rank);
  for (auto& [group, ranks] : job_.absent)
    std::erase_if(ranks, [&](std::int64_t rank) { return traced.contains(rank); });
  return std::move(job_);
}

void ProfiledJob::find_stages() {
  std::map<std::int64_t, std::size_t> places;
  for (const RecordedWorker& worker : job_.workers) places.emplace(worker.rank, places.size());
  for (const auto& [from, to] : senders_and_receivers_) {
    places.emplace(from, places.size());
    places.emplace(to, places.size());
  }
  boost::disjoint_sets_with_storage<> pipelines{places.size()};
  for (const auto& [from, to] : senders_and_receivers_)
    pipelines.union_set(places[from], places[to]);
  std::map<std::size_t, RecordedWorker> next;  // of each pipeline
  for (const auto& [rank, place] : places) {
    RecordedWorker& own =
        next.try_emplace(pipelines.find_set(place), RecordedWorker{0, std::ssize(next), 0})
            .first->second;
    if (place < job_.workers.size()) job_.workers[place] = {rank, own.dp_rank, own.stage};
    ++own.stage;
  }
}

}  // namespace collsim
