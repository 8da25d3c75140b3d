#include "sim/studies/replay/matching.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <tuple>
#include <unordered_map>

#include <numeric>
#include "sim/studies/common/statistics.hpp"
#include "topologies/hash.hpp"

namespace collsim {
namespace {

/// Equal for the operations of a step that form one series of calls.
std::uint64_t series_of(const RecordedOp& op, const RecordedJob& job, std::int64_t lane,
                        Numbering stages) {
  using enum OpKind::Scope;
  const OpKind& kind = job.kinds[op.kind];
  const auto& [rank, dp_rank, stage] = job.workers[op.worker];
  if (op.group >= 0) return hash_of(op.step, op.group, kind.is_hop() ? ~0U : op.kind);
  const std::int64_t back = kind.direction == OpKind::Direction::backward ? 1 : stages.count() - 1;
  const std::int64_t sender = stages.first + (stages.place_of(stage) + back) % stages.count();
  switch (kind.scope) {
    case send: return hash_of(op.step, kind.direction, dp_rank, lane, stage, send);
    case receive: return hash_of(op.step, kind.direction, dp_rank, lane, sender, send);
    case tensor: return hash_of(op.step, op.kind, dp_rank, stage, tensor);
    case replicas: return hash_of(op.step, op.kind, stage, lane, replicas);
    case ends: return hash_of(op.step, op.kind, dp_rank, lane, ends);
    case all: return hash_of(op.step, op.kind, 0, 0, all);
    default: return hash_of(op.step, op.kind, rank, 0, worker);
  }
}

struct ClockEdge {
  double doubt = 0;
  std::uint32_t to = 0;
  double ahead = 0;

  friend auto operator<=>(const ClockEdge&, const ClockEdge&) = default;
};

/// A send may end long before its receive, or wait for one that it is batched with, so it takes
/// many hops to tell.
std::vector<std::vector<ClockEdge>> clock_edges(const RecordedJob& job, const MatchedCalls& calls) {
  constexpr double doubt_of_a_hop = 1e6;
  constexpr std::size_t fewest_hops = 32;
  constexpr std::size_t most_samples = 255;
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, std::vector<double>> samples;
  for (std::size_t call = 0; call < calls.members.rows(); ++call) {
    const RecordedOp& first = job.ops[calls.members[call].front()];
    for (const std::uint32_t member : calls.members[call].subspan(1)) {
      const RecordedOp& op = job.ops[member];
      auto& own = samples[{first.worker, op.worker, op.kind}];
      if (own.size() < most_samples) own.push_back((op.end - first.end).count());
    }
  }
  std::vector<std::vector<ClockEdge>> edges(job.workers.size());
  for (auto& [key, differences] : samples) {
    const auto [from, to, kind] = key;
    const double ahead = median_of(differences);
    for (double& difference : differences) difference = std::abs(difference - ahead);
    const bool is_loose =
        (job.kinds[kind].is_hop() && differences.size() < fewest_hops) || job.kinds[kind].is_wait();
    const double doubt = median_of(differences) + (is_loose ? doubt_of_a_hop : 0);
    edges[from].push_back({doubt, to, ahead});
    edges[to].push_back({doubt, from, -ahead});
  }
  return edges;
}

/// Offsets that are tiny beside the compute are only the members' own differences.
bool clocks_disagree(const std::vector<Seconds>& offsets, const RecordedJob& job) {
  std::vector<double> lengths;
  for (const RecordedOp& op : job.ops) {
    if (job.kinds[op.kind].computes()) lengths.push_back((op.end - op.start).count());
  }
  const auto [least, most] = std::ranges::minmax(offsets);
  return lengths.empty() || (most - least).count() > median_of(lengths) / 100;
}

/// How far from the others a typical worker begins, with these offsets taken away.
double scatter_of_starts(const std::vector<Seconds>& offsets, const RecordedJob& job) {
  std::vector<double> starts;
  for (std::size_t op = 0; op < job.ops.size(); ++op) {
    const std::uint32_t worker = job.ops[op].worker;
    if (op == 0 || job.ops[op - 1].worker != worker)
      starts.push_back((job.ops[op].start - offsets[worker]).count());
  }
  const double middle = median_of(starts);
  for (double& start : starts) start = std::abs(start - middle);
  return std::reduce(starts.begin(), starts.end()) / starts.size();
}

}  // namespace

MatchedCalls match_calls(const RecordedJob& job, const WorkerGrid& grid) {
  MatchedCalls calls{.call_of = std::vector(job.ops.size(), MatchedCalls::none)};
  std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> series;
  std::unordered_map<std::uint64_t, std::uint32_t> taken;  // by the worker at hand
  std::uint32_t count = 0;
  for (std::uint32_t number = 0; number < job.ops.size(); ++number) {
    const RecordedOp& op = job.ops[number];
    if (number > 0 && job.ops[number - 1].worker != op.worker) taken.clear();
    if (job.computes(number)) continue;
    const std::uint64_t key = series_of(op, job, grid.lanes[op.worker], grid.stages);
    std::vector<std::uint32_t>& own = series[key];
    const std::uint32_t turn = taken[key]++;
    if (turn == own.size()) own.push_back(count++);
    calls.call_of[number] = own[turn];
  }
  calls.members = Jagged<std::uint32_t>::filed(count, [&](const auto& file) {
    for (std::uint32_t number = 0; number < job.ops.size(); ++number) {
      if (calls.call_of[number] != MatchedCalls::none) file(calls.call_of[number], number);
    }
  });
  return calls;
}

// Prim's algorithm, on the steadiest differences.
std::vector<Seconds> clock_offsets(const RecordedJob& job, const MatchedCalls& calls) {
  const auto edges = clock_edges(job, calls);
  std::vector<Seconds> offsets(job.workers.size());
  std::vector<bool> known(offsets.size());
  std::vector<Seconds> starts(offsets.size(), Seconds::max());
  for (const RecordedOp& op : job.ops) starts[op.worker] = std::min(starts[op.worker], op.start);
  const Seconds earliest = std::ranges::min(starts);
  for (std::uint32_t root = 0; root < offsets.size(); ++root) {
    std::vector<std::uint32_t> tied;
    Seconds begins = Seconds::max();
    std::priority_queue<ClockEdge, std::vector<ClockEdge>, std::greater<>> frontier;
    for (frontier.push({0, root, 0}); !frontier.empty();) {
      const ClockEdge edge = frontier.top();
      frontier.pop();
      if (known[edge.to]) continue;
      known[edge.to] = true;
      offsets[edge.to] = Seconds{edge.ahead};
      tied.push_back(edge.to);
      begins = std::min(begins, starts[edge.to] - offsets[edge.to]);
      for (const auto& [doubt, to, ahead] : edges[edge.to]) {
        if (!known[to]) frontier.push({doubt, to, edge.ahead + ahead});
      }
    }
    // Workers that no call ties to the rest are taken to begin with them.
    for (const std::uint32_t worker : tied)
      offsets[worker] += begins < Seconds::max() ? begins - earliest : Seconds{};
  }
  // Members that only end at different times would be made to start at different times instead.
  const std::vector<Seconds> none(offsets.size());
  const bool scatters = scatter_of_starts(offsets, job) > 2 * scatter_of_starts(none, job);
  return clocks_disagree(offsets, job) && !scatters ? offsets : none;
}

}  // namespace collsim
