// A send and its receive end together, though one has mostly waited for the other. Ranks of one
// stage also end together, but they start together too. Stages are equally many ranks apart.

#include "configs/recorded/peerless_sends.hpp"

#include <algorithm>
#include <ranges>

#include "sim/studies/replay/matching.hpp"

namespace collsim {
namespace {

struct LoneSend {
  Seconds start{};  // on one clock
  Seconds end{};
  std::uint32_t op = 0;
  bool is_paired = false;
};

LoneSend* ending_with(const LoneSend& one, std::span<LoneSend> others) {
  constexpr Seconds together{50e-6};
  for (auto other = std::ranges::lower_bound(others, one.end - together, {}, &LoneSend::end);
       other != others.end() && other->end <= one.end + together; ++other) {
    if (!other->is_paired) return &*other;
  }
  return nullptr;
}

/// From the first rank to the nearest that it waits for about as often as for any.
std::int64_t ranks_between_stages(std::map<std::int64_t, std::vector<LoneSend>>& by_rank) {
  const auto& [first, own] = *by_rank.begin();
  std::map<std::int64_t, std::int64_t> votes;
  for (auto& [rank, others] : by_rank) {
    votes[rank - first] = std::ranges::count_if(own, [&others = others](const LoneSend& one) {
      const LoneSend* other = ending_with(one, others);
      return other != nullptr &&
             2 * abs(one.start - other->start) > one.end - std::min(one.start, other->start);
    });
  }
  const std::int64_t most = std::ranges::max(votes | std::views::values);
  return std::ranges::find_if(votes, [&](const auto& one) { return 2 * one.second >= most; })
      ->first;
}

}  // namespace

std::vector<std::pair<std::uint32_t, std::uint32_t>> pair_peerless_sends(const RecordedJob& job,
                                                                         std::uint32_t kind) {
  if (kind == job.kinds.size()) return {};
  const std::vector<Seconds> offsets = clock_offsets(job, match_calls(job, grid_of(job)));
  std::map<std::int64_t, std::vector<LoneSend>> by_rank;
  for (std::uint32_t number = 0; number < job.ops.size(); ++number) {
    const RecordedOp& op = job.ops[number];
    if (op.kind == kind && op.group < 0)
      by_rank[job.workers[op.worker].rank].push_back(
          {op.start - offsets[op.worker], op.end - offsets[op.worker], number});
  }
  if (by_rank.empty()) return {};
  for (auto& [rank, sends] : by_rank) std::ranges::stable_sort(sends, {}, &LoneSend::end);
  const std::int64_t stride = ranks_between_stages(by_rank);
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
  for (auto& [rank, sends] : by_rank) {
    if (stride == 0 || !by_rank.contains(rank + stride)) continue;
    for (const LoneSend& one : sends) {
      LoneSend* other = one.is_paired ? nullptr : ending_with(one, by_rank.at(rank + stride));
      if (other == nullptr) continue;
      other->is_paired = true;
      pairs.emplace_back(one.op, other->op);
    }
  }
  return pairs;
}

}  // namespace collsim
