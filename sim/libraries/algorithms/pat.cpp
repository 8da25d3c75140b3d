#include "sim/libraries/algorithms/pat.hpp"

#include <bit>

namespace collsim {
namespace {

// Jeaugey, "PAT: a new algorithm for all-gather and reduce-scatter operations at scale", 2025.
// At distance d, rank r hands rank r + d the blocks r - 2dj, for all j with (2j + 1) d < N.
// The farthest peer comes first, so most bytes go to the nearest. A reduce-scatter is the reverse.
class Pat {
 public:
  Pat(Channel& channel, const Collective& collective)
      : channel_{channel}, collective_{collective}, ranks_{collective.rank_count()} {
    for (Rank rank = 0; rank < ranks_; ++rank)
      members_.push_back({rank, ScheduleBuilder::input(rank)});
  }

  void run() {
    const Rank farthest = std::bit_floor(ranks_ - 1);
    for (Rank step = 1; step <= farthest; step *= 2)
      exchange(reduces(collective_.op) ? step : farthest / step);
    channel_.deliver(members_);
  }

 private:
  ChunkSequence blocks_from(Rank first, Rank distance, Rank count) {
    std::vector<Range> blocks;
    blocks.reserve(count);
    for (Rank j = 0; j < count; ++j)
      blocks.push_back(collective_.block((first + ranks_ - 2 * distance * j) % ranks_));
    return {channel_.chunk_layout(std::move(blocks)), 0, count};
  }

  void exchange(Rank distance) {
    const auto count = static_cast<Rank>(ceil_div(ranks_ - distance, 2L * distance));
    std::optional<ChunkSequence> as_one;
    if (coalesces_pat(collective_))
      as_one = channel_.sequence_over({0, collective_.block(0).size() * count});
    std::vector<Value> received(ranks_);
    for (Rank near = 0; near < ranks_; ++near) {
      const Rank far = (near + distance) % ranks_;
      const auto [from, to] = reduces(collective_.op) ? std::pair{far, near} : std::pair{near, far};
      received[to] =
          channel_.send(members_[from], to, as_one ? *as_one : blocks_from(near, distance, count));
    }
    // Where N is no power of two, a rank may keep a block of which nothing came.
    const bool keeps_more = !as_one && 2 * distance * count < ranks_;
    for (auto& [rank, holds] : members_) {
      if (!reduces(collective_.op)) {
        holds = channel_.any_of(received[rank], holds);
      } else {
        const Value sum = channel_.reduce(received[rank], holds);
        holds = keeps_more ? channel_.any_of(sum, holds) : sum;
      }
    }
  }

  Channel& channel_;
  const Collective& collective_;
  Rank ranks_;
  std::vector<Member> members_;
};

}  // namespace

void parallel_aggregated_trees(Channel& channel, const Collective& collective) {
  Pat{channel, collective}.run();
}

}  // namespace collsim
