#include "sim/studies/replay/recorded_job.hpp"

#include <algorithm>
#include <cctype>

namespace collsim {
namespace {

/// Counting from 0, at least three ranks would come before stage 1 of replica 1.
bool is_first_rank(const RecordedWorker& worker) {
  return worker.rank == 0 || (worker.rank == 1 && worker.stage == 1 && worker.dp_rank == 1);
}

/// The passes of the model's first chunk receive nothing. A trace that is cut short may lack a few
/// receives of any stage, and one without hops tells nothing.
bool heads_pipeline(const RecordedJob& job, std::int64_t stage) {
  constexpr double most_received = 0.95;
  double passes = 0;
  double receives = 0;
  for (const RecordedOp& op : job.ops) {
    const OpKind& kind = job.kinds[op.kind];
    if (job.workers[op.worker].stage != stage || kind.direction == OpKind::Direction::backward)
      continue;
    if (kind.is_pass()) ++passes;
    if (kind.scope == OpKind::Scope::receive) ++receives;
  }
  return std::ranges::any_of(job.kinds, &OpKind::is_hop) && receives < most_received * passes;
}

template <class Rows, class Column>
Numbering numbering_of(const Rows& rows, Column column, bool may_count_from_one) {
  const std::int64_t last = std::ranges::max(rows, {}, column).*column;
  const bool counts_from_one =
      may_count_from_one && last > 0 && std::ranges::count(rows, 0, column) == 0;
  return {counts_from_one ? 1 : 0, last};
}

}  // namespace

OpKind OpKind::named(std::string name) {
  std::string plain;
  for (const unsigned char letter : name) {
    if (std::isalpha(letter) != 0) plain += static_cast<char>(std::tolower(letter));
  }
  const auto says = [&](auto... words) {
    return ((plain.find(words) != std::string::npos) || ...);
  };
  OpKind kind{std::move(name)};
  if (says("forward", "fwd")) kind.direction = Direction::forward;
  if (says("backward", "bwd")) kind.direction = Direction::backward;
  if (says("send")) {
    kind.scope = Scope::send;
  } else if (says("recv", "receive")) {
    kind.scope = Scope::receive;
  } else if (says("clip", "barrier")) {
    kind.scope = Scope::all;
  } else if (says("reduce", "gather", "scatter", "alltoall", "broadcast", "sync")) {
    kind.scope = Scope::replicas;
    if (says("layernorm", "expert", "context")) kind.scope = Scope::worker;
    if (says("tensor")) kind.scope = Scope::tensor;
    if (says("embedding")) kind.scope = Scope::ends;
  }
  return kind;
}

std::uint32_t RecordedJob::kind(std::string_view name) {
  const auto number = std::ranges::find(kinds, name, &OpKind::name) - kinds.begin();
  if (number == std::ssize(kinds)) kinds.push_back(OpKind::named(std::string{name}));
  return static_cast<std::uint32_t>(number);
}

WorkerGrid grid_of(const RecordedJob& job) {
  const bool may_count_from_one =
      std::ranges::any_of(job.workers, is_first_rank) ||
      (std::ranges::count(job.workers, 0, &RecordedWorker::stage) == 0 && heads_pipeline(job, 1));
  return {numbering_of(job.workers, &RecordedWorker::stage, may_count_from_one),
          numbering_of(job.workers, &RecordedWorker::dp_rank, may_count_from_one),
          numbering_of(job.ops, &RecordedOp::chunk, may_count_from_one)};
}

}  // namespace collsim
