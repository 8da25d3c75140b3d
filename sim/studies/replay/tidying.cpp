#include "sim/studies/replay/tidying.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "sim/studies/common/statistics.hpp"
#include "sim/studies/replay/step_history.hpp"
#include "topologies/hash.hpp"

namespace collsim {
namespace {

/// By operation: the restarts before it. At a restart most workers stand idle for longer than a
/// step's work, and then go back to an earlier step, or after a minute to the same one.
std::vector<int> restarts_before(const RecordedJob& job) {
  std::vector<int> restarts(job.ops.size());
  std::size_t restarted = 0;
  for (std::size_t first = 0, end = 0; first < job.ops.size(); first = end) {
    std::map<std::int64_t, double> work;
    for (; end < job.ops.size() && job.ops[end].worker == job.ops[first].worker; ++end)
      work[job.ops[end].step] +=
          job.computes(end) ? (job.ops[end].end - job.ops[end].start).count() : 0;
    const Seconds longest{std::ranges::max(work | std::views::values)};
    Seconds busy_until = job.ops[first].end;
    for (std::size_t at = first + 1; at < end; ++at) {
      const RecordedOp& op = job.ops[at];
      const Seconds idle = op.start - busy_until;
      const bool goes_back =
          op.step < job.ops[at - 1].step + (idle > std::chrono::minutes{1} ? 1 : 0);
      restarts[at] = restarts[at - 1] + (goes_back && idle > longest ? 1 : 0);
      busy_until = std::max(busy_until, op.end);
    }
    restarted += restarts[end - 1] > 0 ? 1 : 0;
  }
  return 2 * restarted > job.workers.size() ? restarts : std::vector<int>(restarts.size());
}

void sort_by_step(RecordedJob& job) {
  std::ranges::stable_sort(job.ops, {}, [](const RecordedOp& op) {
    return std::tie(op.worker, op.step, op.start, op.end);
  });
}

}  // namespace

void put_steps_in_order(RecordedJob& job) {
  std::ranges::stable_sort(job.ops, {},
                           [](const RecordedOp& op) { return std::tie(op.worker, op.start); });
  struct Step {
    std::int64_t place = -1;
    double ops = 0;
    std::uint32_t worker = ~0U;  // the latest, and when it began
    Seconds began{};
    Seconds longest{};
  };
  const std::vector<int> restarts = restarts_before(job);
  std::map<std::pair<int, std::int64_t>, Step> steps;
  for (std::size_t at = 0; at < job.ops.size(); ++at) {
    const RecordedOp& op = job.ops[at];
    Step& step = steps[{restarts[at], op.step}];
    if (std::exchange(step.worker, op.worker) != op.worker) step.began = op.start;
    step.longest = std::max(step.longest, op.end - step.began);
    ++step.ops;
  }
  std::vector<StepTime> times;
  std::vector<double> sizes;
  for (const auto& [key, step] : steps) {
    times.push_back({key.second, key.second, step.longest});
    sizes.push_back(step.ops);
  }
  const std::vector<bool> warm_ups = warm_ups_among(times);
  const double whole = 0.9 * median_of(sizes);
  for (std::size_t at = 0; auto& [key, step] : steps) {
    const auto next = steps.upper_bound(key);
    const bool is_cut_short =
        step.ops < whole && (next == steps.end() || next->first.first != key.first);
    if (warm_ups[at++]) {
      job.warm_up_steps.push_back(key.second);
    } else if (!is_cut_short || job.steps.empty()) {
      step.place = std::ssize(job.steps);
      job.steps.push_back(key.second);
    }
  }
  for (std::size_t at = 0; at < job.ops.size(); ++at)
    job.ops[at].step = steps[{restarts[at], job.ops[at].step}].place;
  std::erase_if(job.ops, [](const RecordedOp& op) { return op.step < 0; });
  sort_by_step(job);
}

void add_implied_hops(RecordedJob& job, const WorkerGrid& grid) {
  if (std::ranges::any_of(job.kinds, &OpKind::is_hop) || grid.stages.count() == 1) return;
  const auto is_forward = [&](const RecordedOp& op) {
    return job.kinds[op.kind].direction == OpKind::Direction::forward;
  };
  const auto key_of = [&](const RecordedOp& op, int further) {
    const RecordedWorker& worker = job.workers[op.worker];
    return hash_of(
        op.step, worker.dp_rank, grid.lanes[op.worker], is_forward(op), op.micro_batch,
        (op.chunk >= 0 ? op.chunk : worker.stage) + (is_forward(op) ? further : -further));
  };
  std::unordered_map<std::uint64_t, RecordedOp> passes;
  for (const RecordedOp& op : job.ops) {
    if (job.kinds[op.kind].is_pass() && op.micro_batch >= 0) passes[key_of(op, 0)] = op;
  }
  const auto add = [&](const RecordedOp& pass, Seconds time, const char* end) {
    const std::uint32_t kind =
        job.kind((is_forward(pass) ? "implied-forward-" : "implied-backward-") + std::string{end});
    job.kinds[kind].is_implied = true;
    job.ops.push_back({time, time, pass.step, pass.worker, kind});
  };
  for (const auto& [key, pass] : passes) {
    const auto before = passes.find(key_of(pass, -1));
    if (before == passes.end() || before->second.worker == pass.worker) continue;
    add(before->second, before->second.end, "send");
    add(pass, std::min(before->second.end, pass.start), "recv");
  }
  sort_by_step(job);
}

}  // namespace collsim
