#include "sim/studies/replay/recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/workloads/one_call.hpp"
#include "sim/workloads/training/facts.hpp"
#include "sim/workloads/training/process_groups.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_recorded_ops = 30'000'000;

/// Of the collectives of training that run beside the passes or after them.
std::string_view name_in_table(std::uint32_t membership, Operation op) {
  using enum ProcessGroup;
  constexpr std::array hops{"forward-send", "forward-recv", "backward-send", "backward-recv"};
  const auto group = static_cast<ProcessGroup>(membership);
  if (group >= to_next) return hops.at((membership - std::size_t(to_next)) % hop_groups);
  if (group == mirror) return "embedding-grads-all-reduce";
  if (group == weights || group == expert_weights) return "params-all-gather";
  if (group < gradients) return {};
  return op == Operation::all_reduce ? "grads-all-reduce" : "grads-reduce-scatter";
}

class Recorder {
 public:
  Recorder(const Job& job, const OpLog& log) : job_{job}, program_{*job.program}, log_{log} {}

  RecordedJob record(const std::set<std::int64_t>& ranks) && {
    for (worker_ = 0; worker_ < job_.gpus.size(); ++worker_) {
      if (!ranks.empty() && !ranks.contains(job_.gpus[worker_])) continue;
      RecordedWorker who{job_.gpus[worker_], worker_, 0};
      if (job_.training) {
        const Parallelism& ways = job_.training->parallelism;
        who = {who.rank, worker_ / ways.tensor / ways.context % ways.data,
               worker_ / ways.stage_gpus()};
      }
      recorded_.workers.push_back(who);
      step_ = 0;
      for (const IterationLog& iteration :
           log_.ranks[log_.folding->workers.class_of[worker_]].iterations) {
        job_.training ? add_training(iteration.ops) : add_steps(iteration.ops);
        ++step_;
      }
      if (recorded_.ops.size() * job_.gpus.size() / (worker_ + 1) > 2 * most_recorded_ops ||
          recorded_.ops.size() > most_recorded_ops) {
        throw InvalidConfig{
            "",
            fmt::format("the table of operations would be past the limit of {} million rows",
                        most_recorded_ops / 1'000'000),
            "use fewer iterations, micro-batches or GPUs"};
      }
    }
    return std::move(recorded_);
  }

 private:
  [[nodiscard]] const RankProgram& own() const {
    return program_.programs[program_.workers[worker_].program];
  }

  RecordedOp& add(std::string_view kind, Duration start, Duration end, const Op& op) {
    RecordedOp& row = recorded_.ops.emplace_back(RecordedOp{
        start, end, step_, std::uint32_t(recorded_.workers.size() - 1), recorded_.kind(kind)});
    if (op.communication != Op::computes)
      row.group =
          static_cast<std::int32_t>(program_.workers[worker_].memberships[op.membership].group);
    return row;
  }

  [[nodiscard]] const Collective* collective_of(const Op& op) const {
    return std::get_if<Collective>(&program_.communications[op.communication]);
  }

  void add_steps(std::span<const OpRecord> records) {
    for (std::uint32_t number = 0; number < records.size(); ++number) {
      const Op& op = own().op(number);
      std::string kind = "compute";
      if (op.communication != Op::computes)
        kind = collective_of(op) == nullptr ? "barrier" : name_of(collective_of(op)->op);
      if (kind == "send_recv") kind = "ring-sync";  // it is no hop of a pipeline
      add(kind, records[number].start, records[number].end, op);
    }
  }

  void add_training(std::span<const OpRecord> records) {
    std::uint32_t next = 0;
    for (const PassSpan& span : job_.training->passes[program_.workers[worker_].program]) {
      // Before a pass, its tensor group gathers what the members have received.
      for (; next < span.begin; ++next)
        add("tensor-all-gather", records[next].start, records[next].end, own().op(next));
      add_pass(span, records);
      next = span.end;
    }
    const std::size_t last = own().streams.front().size() - 1;
    add("optimizer", records[last].start, records[last].end, own().op(last));
    for (std::uint32_t number = 0; number < records.size(); ++number) {
      const Op& op = own().op(number);
      if (op.communication == Op::computes) continue;
      const std::string_view kind = name_in_table(op.membership, collective_of(op)->op);
      if (!kind.empty()) add(kind, records[number].start, records[number].end, op);
    }
  }

  void add_pass(const PassSpan& span, std::span<const OpRecord> records) {
    if (span.begin == span.end) return;
    struct Blocked {
      Duration time{};
      const Op* first = nullptr;
    };
    std::map<std::uint32_t, Blocked> by_membership;
    const auto block = [&](std::uint32_t number, Duration time) {
      const Op& op = own().op(number);
      Blocked& blocked = by_membership.try_emplace(op.membership, Blocked{{}, &op}).first->second;
      blocked.time += time;
    };
    for (std::uint32_t number = span.begin; number < span.end; ++number) {
      const OpRecord& record = records[number];
      if (own().op(number).communication != Op::computes) block(number, record.end - record.start);
      if (number == span.begin) continue;
      // Every member of a group gets the row, also one that did not have to wait this time.
      for (const EventId event : own().op(number).after) {
        const std::uint32_t awaited = op_of(event);
        block(awaited, awaited == record.waited_for ? records[awaited].end - records[number - 1].end
                                                    : Duration{});
      }
    }
    Duration time = records[span.end - 1].end;
    // A call that overlaps the pass's last kernel may outlast it.
    for (const EventId event : own().op(span.end).after) {
      const std::uint32_t awaited = op_of(event);
      const Op& op = own().op(awaited);
      if (op.communication == Op::computes ||
          !name_in_table(op.membership, collective_of(op)->op).empty())
        continue;
      block(awaited, std::max(records[awaited].end - time, Duration{}));
      time = std::max(time, records[awaited].end);
    }
    for (const auto& [membership, blocked] : by_membership) time -= blocked.time;
    RecordedOp& row = add(span.pass.is_forward() ? "forward-compute" : "backward-compute",
                          records[span.begin].start, time, Op{});
    row.micro_batch = span.pass.micro_batch;
    row.chunk = span.slot;
    for (const auto& [membership, blocked] : by_membership) {
      add(program_.labels[blocked.first->label] + "-sync", time, time + blocked.time,
          *blocked.first);
      time += blocked.time;
    }
  }

  std::uint32_t op_of(EventId event) {
    std::vector<std::uint32_t>& ops = by_event_[&own()];
    if (!ops.empty()) return ops[event];
    ops.resize(own().events);
    for (std::uint32_t number = 0; number < own().ops(); ++number) {
      if (own().op(number).event != no_event) ops[own().op(number).event] = number;
    }
    return ops[event];
  }

  const Job& job_;
  const Program& program_;
  const OpLog& log_;
  RecordedJob recorded_;
  std::uint32_t worker_ = 0;
  std::int64_t step_ = 0;
  std::map<const RankProgram*, std::vector<std::uint32_t>> by_event_;
};

}  // namespace

void require_recordable(const Workload& workload) {
  if (flows_of(workload) != nullptr)
    throw InvalidConfig{"flows", "flows have no table of operations",
                        "--json gives each flow's arrival"};
  if (workload.jobs.size() > 1)
    throw InvalidConfig{"jobs", "a table of operations is of one job",
                        "keep that job, and write the others as 'traffic' under 'faults'"};
}

RecordedJob recording_of(const Simulation& simulation, const OpLog& log,
                         const std::set<std::int64_t>& ranks) {
  const Workload& workload = simulation.scenario().workload;
  require_recordable(workload);
  if (log.ranks.empty())
    throw InvalidConfig{"", "this run has too many operations to log",
                        "use fewer iterations or micro-batches"};
  RecordedJob job = Recorder{workload.jobs.front(), log}.record(ranks);
  if (job.ops.empty())
    throw InvalidConfig{"", "none of the recorded ranks works in this job",
                        "ranks are the cluster's GPUs, from 0"};
  return job;
}

}  // namespace collsim
