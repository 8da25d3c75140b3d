#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "topologies/units.hpp"

namespace collsim {

/// A kind of operation, as a table's `optype` names it.
struct OpKind {
  /// Who takes part, where a row does not name its group.
  enum class Scope : std::uint8_t { compute, send, receive, worker, tensor, replicas, ends, all };
  enum class Direction : std::uint8_t { none, forward, backward };

  std::string name;
  Scope scope = Scope::compute;
  Direction direction = Direction::none;
  bool is_implied = false;  // by the others: no row has it

  /// By the words in the name, such as "forward-send" and "grads-reduce-scatter".
  static OpKind named(std::string name);

  [[nodiscard]] bool computes() const { return scope == Scope::compute; }
  [[nodiscard]] bool is_pass() const { return computes() && direction != Direction::none; }
  [[nodiscard]] bool is_hop() const { return scope == Scope::send || scope == Scope::receive; }
  /// The time for which compute stood waiting for calls, and no call of its own.
  [[nodiscard]] bool is_wait() const { return name.ends_with("-sync"); }
};

struct RecordedWorker {
  std::int64_t rank = 0;
  std::int64_t dp_rank = 0;
  std::int64_t stage = 0;
};

/// What a row does not say is -1.
struct RecordedOp {
  Seconds start{};  // on its host's clock
  Seconds end{};
  std::int64_t step = 0;
  std::uint32_t worker = 0;
  std::uint32_t kind = 0;
  std::int32_t micro_batch = -1;
  std::int32_t chunk = -1;  // of the whole model
  std::int32_t group = -1;
  double idle = 0;  // seconds between the kernels that it joins
};

/// The operations of a job, from a real one's traces or from a simulation.
struct RecordedJob {
  std::vector<OpKind> kinds;
  std::vector<RecordedWorker> workers;
  std::vector<RecordedOp> ops;
  std::map<std::int32_t, std::vector<std::int64_t>> absent;  // by group, where members are listed
  // Once the steps are in order, an operation's `step` is its place among these.
  std::vector<std::int64_t> steps;
  std::vector<std::int64_t> warm_up_steps;

  [[nodiscard]] bool computes(std::uint32_t op) const {
    return kinds[ops[op].kind].computes() && ops[op].group < 0;
  }

  /// Its number, adding it if it is new.
  std::uint32_t kind(std::string_view name);
};

/// The numbers from `first` to `last`.
struct Numbering {
  std::int64_t first = 0;
  std::int64_t last = 0;

  [[nodiscard]] std::int64_t count() const { return last - first + 1; }
  /// From 0.
  [[nodiscard]] std::int64_t place_of(std::int64_t number) const { return number - first; }
};

/// How a recorded job numbers its parts, those that the trace lacks included.
struct WorkerGrid {
  Numbering stages;
  Numbering replicas;
  Numbering chunks;                 // none where no row names one
  std::vector<std::int64_t> lanes;  // by worker: its place in its tensor group
  /// rank = stage × stage_stride + replica × replica_stride + lane. All 0 where no such rule holds.
  std::int64_t tensor = 0;
  std::int64_t stage_stride = 0;
  std::int64_t replica_stride = 0;
  std::set<std::int64_t> traced;
};

/// Where the trace holds the job's first rank, or its stage 1 heads the pipeline, whatever has no 0
/// counts from 1. Otherwise 0 is taken to be missing.
WorkerGrid grid_of(const RecordedJob& job);

/// The ranks that take part in a call and were not recorded, as far as the job shows them.
std::set<std::int64_t> absent_from(const RecordedJob& job, const WorkerGrid& grid,
                                   const RecordedOp& call);

}  // namespace collsim
