// A job overtakes if it delays no earlier one (conservative), or not the first (EASY): Mu'alem and
// Feitelson, "Utilization, Predictability, Workloads, and User Runtime Estimates in Scheduling the
// IBM SP2 with Backfilling", 2001. The first is promised its nodes, and the others a count of GPUs.

#include "sim/studies/fleet/scheduler.hpp"

#include <algorithm>
#include <limits>

namespace collsim {
namespace {

/// By Backfill. An overloaded cluster's queue has no end. The first is Slurm's bf_max_job_test.
constexpr std::array<std::size_t, 2> most_considered{500, 4000};

/// The GPUs that are expected to be free, from now on.
class Outlook {
 public:
  Outlook(Seconds now, std::int64_t free_gpus, const Scheduler::Holdings& holdings)
      : steps_{{now, free_gpus}} {
    for (const auto& [end, holding] : holdings) {
      // One that is overdue is expected to end at once, and has not yet.
      const Seconds time = std::max(end, now + Seconds{1e-3});
      if (time > steps_.back().from) steps_.push_back({time, steps_.back().gpus});
      steps_.back().gpus += holding.gpus;
    }
  }

  [[nodiscard]] bool has_room_now(const Scheduler::Request& job) const {
    return first_short(0, job) == steps_.size();
  }

  /// At the first time from `earliest` at which it has room, if there is any.
  void reserve(const Scheduler::Request& job, Seconds earliest) {
    if (earliest == Seconds::max()) return;
    std::size_t first = cut_at(earliest);
    for (std::size_t blocked = 0;
         first < steps_.size() && (blocked = first_short(first, job)) < steps_.size();)
      first = blocked + 1;
    if (first == steps_.size()) return;
    for (const std::size_t end = cut_at(steps_[first].from + job.limit); first < end; ++first)
      steps_[first].gpus -= job.demand.gpus;
  }

 private:
  struct Step {
    Seconds from{};
    std::int64_t gpus = 0;
  };

  /// The first step that has too few for a job that starts at `first`, or else the end.
  [[nodiscard]] std::size_t first_short(std::size_t first, const Scheduler::Request& job) const {
    for (std::size_t at = first;
         at < steps_.size() && (at == first || steps_[at].from < steps_[first].from + job.limit);
         ++at) {
      if (steps_[at].gpus < job.demand.gpus) return at;
    }
    return steps_.size();
  }

  std::size_t cut_at(Seconds time) {
    auto step = std::ranges::lower_bound(steps_, time, {}, &Step::from);
    if (step != steps_.begin() && (step == steps_.end() || step->from > time))
      step = steps_.insert(step, {time, step[-1].gpus});
    return step - steps_.begin();
  }

  std::vector<Step> steps_;
};

}  // namespace

void Scheduler::submit(Request request) {
  const std::int32_t size = plan_.gpus.front();
  if (rule_ != NodeRule::any && request.demand.gpus > size)
    request.demand.gpus = (request.demand.gpus + size - 1) / size * size;
  queue_.push_back(request);
}

void Scheduler::pass(Seconds now, const std::vector<std::int32_t>& free,
                     const std::int64_t& free_gpus, const Holdings& holdings, const Start& start) {
  while (waits_for_a_shape(free_gpus) && !promise_) {
    std::vector<Slice> slices = choose_nodes(plan_, rule_, queue_.front().demand, free);
    if (slices.empty()) break;
    start(queue_.front(), std::move(slices));
    queue_.pop_front();
  }
  if (backfill_ != Backfill::fcfs && queue_.size() > 1 && free_gpus > 0)
    overtake(now, free, free_gpus, holdings, start);
}

Scheduler::Promise Scheduler::promise_to_first(std::vector<std::int32_t> free,
                                               std::int64_t free_gpus,
                                               const Holdings& holdings) const {
  const Demand demand = queue_.front().demand;
  for (const auto& [end, holding] : holdings) {
    for (const auto [node, gpus] : holding.slices) free[node] += gpus;
    free_gpus += holding.gpus;
    if (free_gpus < demand.gpus) continue;
    if (rule_ == NodeRule::any) return {end};
    if (auto slices = choose_nodes(plan_, rule_, demand, free); !slices.empty())
      return {end, std::move(slices)};
  }
  return {};
}

std::vector<std::int32_t> Scheduler::unpromised(std::vector<std::int32_t> free) const {
  for (const auto [node, gpus] : promise_->slices) free[node] = 0;
  return free;
}

// Reservations are only made once a job behind them could start.
void Scheduler::overtake(Seconds now, const std::vector<std::int32_t>& free,
                         const std::int64_t& free_gpus, const Holdings& holdings,
                         const Start& start) {
  std::optional<Outlook> outlook;
  std::size_t reserved = 1;
  std::int32_t least_without_a_place = std::numeric_limits<std::int32_t>::max();
  for (std::size_t at = 1;
       at < std::min(queue_.size(), most_considered.at(std::size_t(backfill_))) && free_gpus > 0;
       ++at) {
    const Request job = queue_[at];
    if (job.demand.gpus > free_gpus) continue;
    if (!promise_) promise_ = promise_to_first(free, free_gpus, holdings);
    if (!outlook)
      outlook.emplace(now, free_gpus, holdings).reserve(queue_.front(), promise_->start);
    while (backfill_ == Backfill::conservative && reserved < at && outlook->has_room_now(job))
      outlook->reserve(queue_[reserved++], now);
    const bool is_in_the_way = now + job.limit > promise_->start;
    if (!outlook->has_room_now(job) || (is_in_the_way && job.demand.gpus >= least_without_a_place))
      continue;
    std::vector<Slice> slices =
        choose_nodes(plan_, rule_, job.demand, is_in_the_way ? unpromised(free) : free);
    if (slices.empty()) {
      if (job.demand.segment == 0 && rule_ == NodeRule::tree)
        least_without_a_place = std::min(least_without_a_place, job.demand.gpus);
      continue;
    }
    outlook->reserve(job, now);
    start(job, std::move(slices));
    queue_.erase(queue_.begin() + static_cast<std::ptrdiff_t>(at--));
  }
}

}  // namespace collsim
