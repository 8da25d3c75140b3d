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

constexpr std::int64_t most_inferred = 100'000;

/// Whether every rank is tensor × (outer × some count + inner) + lane, as Megatron numbers them.
/// Where the last ones `may_lack`, the count may be past those that were seen.
bool fit_strides(const RecordedJob& job, std::int64_t tensor, bool stages_are_outer, bool may_lack,
                 WorkerGrid& grid) {
  const auto places_of = [&](const RecordedWorker& worker) {
    const std::pair places{grid.stages.place_of(worker.stage),
                           grid.replicas.place_of(worker.dp_rank)};
    return stages_are_outer ? places : std::pair{places.second, places.first};
  };
  Numbering& inner_ones = stages_are_outer ? grid.replicas : grid.stages;
  std::int64_t count = inner_ones.count();
  const RecordedWorker last = std::ranges::max(job.workers, {}, &RecordedWorker::rank);
  if (const auto [outer, inner] = places_of(last); may_lack && outer > 0)
    count = std::max(count, (last.rank / tensor - inner) / outer);
  const auto fits = [&](const RecordedWorker& worker) {
    return worker.rank / tensor == places_of(worker).first * count + places_of(worker).second;
  };
  if (count > most_inferred || !std::ranges::all_of(job.workers, fits)) return false;
  inner_ones.last = inner_ones.first + count - 1;
  grid.tensor = tensor;
  grid.stage_stride = stages_are_outer ? tensor * count : tensor;
  grid.replica_stride = stages_are_outer ? tensor : tensor * count;
  return true;
}

void find_lanes(const RecordedJob& job, WorkerGrid& grid) {
  // A tensor group's calls show that it has several ranks.
  std::vector<std::int64_t> sizes{2, 4, 8, 16, 32, 64, 3, 6, 12, 24};
  sizes.insert(std::ranges::count(job.kinds, OpKind::Scope::tensor, &OpKind::scope) > 0
                   ? sizes.end()
                   : sizes.begin(),
               1);
  for (const bool may_lack : {false, true}) {
    for (const std::int64_t tensor : sizes) {
      if (grid.tensor == 0 && !fit_strides(job, tensor, true, may_lack, grid) && !may_lack)
        fit_strides(job, tensor, false, false, grid);
    }
  }
  // Otherwise the k-th rank of a place talks to the other k-ths.
  std::map<std::pair<std::int64_t, std::int64_t>, std::set<std::int64_t>> sharing;
  for (const auto& [rank, dp_rank, stage] : job.workers) sharing[{dp_rank, stage}].insert(rank);
  for (const auto& [rank, dp_rank, stage] : job.workers) {
    const auto& ranks = sharing[{dp_rank, stage}];
    grid.lanes.push_back(grid.tensor > 0 ? rank % grid.tensor
                                         : std::distance(ranks.begin(), ranks.find(rank)));
    grid.traced.insert(rank);
  }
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
    if (says("expert", "context")) kind.scope = Scope::worker;
    if (says("tensor", "layernorm")) kind.scope = Scope::tensor;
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
  WorkerGrid grid{numbering_of(job.workers, &RecordedWorker::stage, may_count_from_one),
                  numbering_of(job.workers, &RecordedWorker::dp_rank, may_count_from_one),
                  numbering_of(job.ops, &RecordedOp::chunk, may_count_from_one)};
  find_lanes(job, grid);
  return grid;
}

std::set<std::int64_t> absent_from(const RecordedJob& job, const WorkerGrid& grid,
                                   const RecordedOp& call) {
  using enum OpKind::Scope;
  if (const auto listed = job.absent.find(call.group); listed != job.absent.end())
    return {listed->second.begin(), listed->second.end()};
  const OpKind& kind = job.kinds[call.kind];
  const RecordedWorker& own = job.workers[call.worker];
  // A hop's peer is the next stage's, or the one's before. Other calls stay within a stage.
  const bool goes_on = (kind.scope == send) == (kind.direction != OpKind::Direction::backward);
  const std::int64_t stages = grid.stages.count();
  std::int64_t stage = grid.stages.place_of(own.stage);
  if (kind.is_hop()) stage = (stage + (goes_on ? 1 : stages - 1)) % stages;
  if (kind.scope == ends) stage = stages - 1 - stage;
  const bool is_wide = kind.scope == replicas || kind.scope == worker || kind.scope == all;
  std::set<std::int64_t> absent;
  for (std::int64_t replica = 0; replica < grid.replicas.count(); ++replica) {
    if (!is_wide && replica != grid.replicas.place_of(own.dp_rank)) continue;
    for (std::int64_t lane = 0; lane < grid.tensor; ++lane) {
      const std::int64_t rank = stage * grid.stage_stride + replica * grid.replica_stride + lane;
      const bool takes_part =
          kind.scope == tensor || kind.scope == worker || lane == grid.lanes[call.worker];
      if (takes_part && !grid.traced.contains(rank)) absent.insert(rank);
    }
  }
  return absent;
}

}  // namespace collsim
