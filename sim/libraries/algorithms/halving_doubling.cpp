// Thakur, Rabenseifner and Gropp, "Optimization of collective communication operations in MPICH",
// 2005. Partners at distance N/2, N/4, ... exchange halves of what is left, then do the reverse.
// Where N is no power of two, the first ranks pair up beforehand and one of each pair takes part.

#include "sim/libraries/algorithms/halving_doubling.hpp"

#include <bit>
#include <map>
#include <utility>
#include <vector>

namespace collsim {
namespace {

class HalvingDoubling {
 public:
  HalvingDoubling(Channel& channel, const Collective& collective)
      : channel_{channel},
        collective_{collective},
        positions_{std::bit_floor(collective.rank_count())},
        pairs_{collective.rank_count() - positions_} {
    for (Rank rank = 0; rank < collective.rank_count(); ++rank) {
      holds_.push_back(ScheduleBuilder::input(rank));
    }
  }

  void run() {
    const Operation op = collective_.op;
    for (std::uint32_t position = 0; position < pairs_; ++position) {
      const Rank rank = rank_in(position);
      const Value given = send(rank + 1, rank, joins_blocks(op) ? block(rank + 1) : everything());
      holds_[rank] =
          reduces(op) ? channel_.reduce(holds_[rank], given) : channel_.any_of(given, holds_[rank]);
    }
    if (reduces(op)) {
      for (std::uint32_t apart = positions_ / 2; apart > 0; apart /= 2) exchange(apart, true);
    }
    if (op != Operation::reduce_scatter) {
      for (std::uint32_t apart = 1; apart < positions_; apart *= 2) exchange(apart, false);
    }
    for (std::uint32_t position = 0; position < pairs_; ++position) {
      const Rank rank = rank_in(position);
      holds_[rank + 1] = send(rank, rank + 1, splits_input(op) ? block(rank + 1) : everything());
    }
    for (Rank rank = 0; rank < holds_.size(); ++rank)
      channel_.builder().deliver(rank, holds_[rank]);
  }

 private:
  [[nodiscard]] Rank rank_in(std::uint32_t position) const {
    return position + std::min(position, pairs_);
  }
  [[nodiscard]] Range everything() const { return collective_.elements(); }
  [[nodiscard]] Range block(Rank rank) const { return collective_.block(rank); }

  /// The elements of the aligned group of `width` positions around `position`.
  [[nodiscard]] Range elements_of(std::uint32_t position, std::uint32_t width) const {
    const auto edge = [&](std::uint32_t at) {
      return collective_.op == Operation::all_reduce ? everything().share(at, positions_).begin
                                                     : block(rank_in(at)).begin;
    };
    const std::uint32_t first = position / width * width;
    return {edge(first), edge(first + width)};
  }

  void exchange(std::uint32_t apart, bool halving) {
    std::vector<Value> received(positions_);
    for (std::uint32_t position = 0; position < positions_; ++position) {
      const std::uint32_t partner = position ^ apart;
      const Range half = elements_of(halving ? partner : position, apart);
      received[partner] = send(rank_in(position), rank_in(partner), half);
    }
    for (std::uint32_t position = 0; position < positions_; ++position) {
      Value& own = holds_[rank_in(position)];
      own = halving ? channel_.reduce(own, received[position])
                    : channel_.any_of(received[position], own);
    }
  }

  Value send(Rank from, Rank to, Range elements) {
    const auto [sequence, is_new] = sequences_.try_emplace(elements);
    if (is_new) sequence->second = channel_.sequence_over(elements);
    const Value received = channel_.send({from, holds_[from]}, to, sequence->second);
    // Partners meet twice, on one connection.
    const auto [earlier, first_time] = connections_.try_emplace({from, to}, received.index);
    if (!first_time) channel_.builder().follow(received.index, earlier->second, Until::left);
    return received;
  }

  Channel& channel_;
  const Collective& collective_;
  std::uint32_t positions_;
  std::uint32_t pairs_;
  std::vector<Value> holds_;  // by rank
  std::map<Range, ChunkSequence> sequences_;
  std::map<std::pair<Rank, Rank>, ConnectionId> connections_;
};

}  // namespace

void halving_doubling(Channel& channel, const Collective& collective) {
  HalvingDoubling{channel, collective}.run();
}

}  // namespace collsim
