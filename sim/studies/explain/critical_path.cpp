#include "sim/studies/explain/critical_path.hpp"

#include <algorithm>
#include <utility>

#include "sim/studies/explain/call_summary.hpp"
#include "sim/studies/explain/message_path.hpp"

namespace collsim {
namespace {

class PathFinder {
 public:
  PathFinder(const Simulation& simulation, const OpLog& log, Draws draws, Meter meter)
      : plans_{simulation.plans()},
        log_{log},
        folding_{*log.folding},
        stragglers_{simulation.scenario().faults.ranks, simulation.scenario().cluster->gpus(),
                    draws},
        past_{simulation, draws, stragglers_.faults()},
        summariser_{past_, plans_, stragglers_, meter},
        iteration_{plans_.workload().iterations - 1} {}

  CriticalPath find() && {
    for (std::uint32_t rank = 0; rank < log_.ranks.size(); ++rank) {
      if (end_of(rank) > end_of(rank_)) rank_ = rank;
    }
    path_.now = end_of(rank_);
    for (; iteration_ >= 0; --iteration_) {
      for (std::uint32_t op = logged(rank_).last; op != no_op;) op = go_back_through(op);
      path_.go_back(iteration_ == 0 ? Duration{} : end_of(rank_, 1), Spent::late_rank,
                    worker(rank_).gpu);
    }
    return finished();
  }

 private:
  [[nodiscard]] const Roster::PlacedWorker& worker(std::uint32_t rank) const {
    return plans_.roster().workers[folding_.workers.first_member[rank]];
  }

  [[nodiscard]] const IterationLog& logged(std::uint32_t rank, int back = 0) const {
    return log_.ranks[rank].iterations[iteration_ - back];
  }

  [[nodiscard]] Duration end_of(std::uint32_t rank, int back = 0) const {
    return logged(rank, back).end;
  }

  /// Returns the operation that it waited for, which after a call may be another rank's.
  std::uint32_t go_back_through(std::uint32_t number) {
    const OpRecord* record = &logged(rank_).ops[number];
    const Op& op = worker(rank_).program->op(number);
    path_.label = op.label;
    if (op.communication == Op::computes) {
      const VertexId gpu = worker(rank_).gpu;
      path_.go_back(record->start + stragglers_.paused(gpu, record->start, record->end),
                    Spent::compute, gpu);
    } else {
      record = &go_back_through_call(log_.calls[record->call],
                                     folding_.slots[rank_][op.membership].number);
    }
    if (record->waited_for != no_op)
      path_.go_back(logged(rank_).ops[record->waited_for].end, Spent::late_rank, worker(rank_).gpu);
    return record->waited_for;
  }

  const OpRecord& go_back_through_call(const CallRecord& call, std::uint32_t slot) {
    const auto record_of = [&](std::uint32_t one) -> const OpRecord& {
      return logged(folding_.slot_ranks[call.group][one]).ops[log_.call_ops[call.first_op + one]];
    };
    const auto slots = folding_.member_slots[call.group];
    joins_.clear();
    for (const std::uint32_t one : slots) joins_.push_back(record_of(one).start);
    Rank member = std::ranges::find(slots, slot) - slots.begin();
    if (call.plan == no_plan) {
      member = std::ranges::max_element(joins_) - joins_.begin();
    } else if (call.messages != nullptr) {
      member = follow_messages(path_, past_, plans_[call.plan], *call.messages, joins_, member);
    } else {
      member = summariser_.go_back(path_, call, joins_, member);
    }
    rank_ = folding_.slot_ranks[call.group][slots[member]];
    return record_of(slots[member]);
  }

  CriticalPath finished() {
    CriticalPath path{.segments = std::move(path_.segments), .is_summarised = !log_.keeps_messages};
    std::ranges::reverse(path.segments);
    for (const std::string& label : plans_.workload().jobs[worker(rank_).job].program->labels)
      path.by_label.emplace_back(label, Duration{});
    for (const PathSegment& segment : path.segments) {
      path.totals.at(static_cast<std::size_t>(segment.kind)) += segment.to - segment.from;
      path.by_label[segment.label].second += segment.to - segment.from;
    }
    return path;
  }

  const Plans& plans_;
  const OpLog& log_;
  const Folding& folding_;
  Stragglers stragglers_;
  PastNetwork past_;
  CallSummariser summariser_;
  PathBuilder path_;
  std::int64_t iteration_;
  std::uint32_t rank_ = 0;
  std::vector<Duration> joins_;
};

}  // namespace

CriticalPath critical_path(const Simulation& simulation, const OpLog& log, std::int64_t trial,
                           Meter meter) {
  return PathFinder{simulation, log, {simulation.scenario().seed, trial}, meter}.find();
}

}  // namespace collsim
