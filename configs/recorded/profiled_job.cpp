#include "configs/recorded/profiled_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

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

/// Traces count a peer within its group.
std::optional<std::int64_t> peer_of(const GpuKernel& kernel, std::int64_t rank) {
  const std::vector<std::int64_t>& members = kernel.members;
  if (members.size() == 2) return members[members[0] == rank ? 1 : 0];
  if (!kernel.peer) return std::nullopt;
  return *kernel.peer < std::ssize(members) ? members[*kernel.peer] : *kernel.peer;
}

}  // namespace

void ProfiledJob::describe_call(const GpuKernel& kernel, std::int64_t rank, RecordedOp& op) {
  const auto operation = kernel.operation();
  std::string kind{operation ? name_of(*operation) : "barrier"};
  std::string group = kernel.group;
  if (kernel.name.starts_with("send") || kernel.name.starts_with("recv") ||
      operation == Operation::send_recv) {
    // Old traces show an all-to-all as sends and receives, with no group.
    kind = kernel.group.empty() ? "all_to_all" : "send_recv";
    if (kernel.name == "send" || kernel.name == "recv") kind = kernel.name;
    if (const auto peer = kind == "all_to_all" ? std::nullopt : peer_of(kernel, rank)) {
      const bool is_first = kind == "send_recv" ? rank < *peer : kind == "send";
      const auto& [from, to] =
          senders_and_receivers_.emplace_back(is_first ? rank : *peer, is_first ? *peer : rank);
      group += fmt::format(" {} {}", from, to);
    } else if (kind != "all_to_all") {
      group += fmt::format(" {} alone", rank);
    }
  }
  op.kind = job_.kind(kind);
  op.group = groups_.try_emplace(group, groups_.size()).first->second;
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
  std::optional<std::size_t> running;  // the operation that the next kernel may join
  Seconds last_call_end = Seconds::min();
  for (const GpuKernel& kernel : events.kernels) {
    const Seconds start{
        static_cast<double>((events.base_ns / 1e3L + kernel.start_us - *origin_us_) / 1e6L)};
    RecordedOp op{start, start + Seconds{std::max(kernel.duration_us, 0.0) / 1e6},
                  step_at(events, kernel.start_us), worker};
    if (kernel.is_nccl) {
      if (worker == 0 && kernel.group.empty() && groups_.empty())
        context.warn(file, "the trace's collectives name no process group",
                     "they are matched in order, as if all were of one");
      describe_call(kernel, events.rank, op);
      job_.ops.push_back(op);
      running.reset();  // the call may wait for what came before it
      last_call_end = op.end;
      continue;
    }
    RecordedOp* const before = running ? &job_.ops[*running] : nullptr;
    const bool waited = before != nullptr && before->end < last_call_end && last_call_end <= start;
    if (before != nullptr && before->step == op.step && !waited &&
        start < before->end + longest_launch_gap) {
      before->end = std::max(before->end, op.end);
    } else {
      op.kind = job_.kind("compute");
      running = job_.ops.size();
      job_.ops.push_back(op);
    }
  }
}

RecordedJob ProfiledJob::finish() && {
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
  return std::move(job_);
}

}  // namespace collsim
