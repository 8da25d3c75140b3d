// Thakur, Rabenseifner and Gropp, "Optimization of collective communication operations in MPICH",
// 2005. Partners at distance N/2, N/4, ... exchange halves of what is left, then do the reverse.
// Where N is no power of two, the first ranks pair up beforehand and one of each pair takes part.

#include "sim/collectives/halving_doubling.hpp"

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
        seats_{std::bit_floor(collective.rank_count())},
        pairs_{collective.rank_count() - seats_} {
    for (Rank rank = 0; rank < collective.rank_count(); ++rank) {
      holds_.push_back(ScheduleBuilder::input(rank));
    }
  }

  void run() {
    const Operation op = collective_.op;
    for (std::uint32_t seat = 0; seat < pairs_; ++seat) {
      const Rank rank = rank_in(seat);
      const Value given = send(rank + 1, rank, joins_blocks(op) ? block(rank + 1) : everything());
      holds_[rank] =
          reduces(op) ? channel_.reduce(holds_[rank], given) : channel_.any_of(given, holds_[rank]);
    }
    if (reduces(op)) {
      for (std::uint32_t apart = seats_ / 2; apart > 0; apart /= 2) exchange(apart, true);
    }
    if (op != Operation::reduce_scatter) {
      for (std::uint32_t apart = 1; apart < seats_; apart *= 2) exchange(apart, false);
    }
    for (std::uint32_t seat = 0; seat < pairs_; ++seat) {
      const Rank rank = rank_in(seat);
      holds_[rank + 1] = send(rank, rank + 1, splits_input(op) ? block(rank + 1) : everything());
    }
    for (Rank rank = 0; rank < holds_.size(); ++rank)
      channel_.builder().deliver(rank, holds_[rank]);
  }

 private:
  [[nodiscard]] Rank rank_in(std::uint32_t seat) const { return seat + std::min(seat, pairs_); }
  [[nodiscard]] Range everything() const { return collective_.elements(); }
  [[nodiscard]] Range block(Rank rank) const { return collective_.block(rank); }

  /// The elements of the aligned group of `width` seats around `seat`.
  [[nodiscard]] Range elements_of(std::uint32_t seat, std::uint32_t width) const {
    const auto edge = [&](std::uint32_t at) {
      return collective_.op == Operation::all_reduce ? everything().share(at, seats_).begin
                                                     : block(rank_in(at)).begin;
    };
    const std::uint32_t first = seat / width * width;
    return {edge(first), edge(first + width)};
  }

  void exchange(std::uint32_t apart, bool halving) {
    std::vector<Value> received(seats_);
    for (std::uint32_t seat = 0; seat < seats_; ++seat) {
      const std::uint32_t partner = seat ^ apart;
      const Range half = elements_of(halving ? partner : seat, apart);
      received[partner] = send(rank_in(seat), rank_in(partner), half);
    }
    for (std::uint32_t seat = 0; seat < seats_; ++seat) {
      Value& own = holds_[rank_in(seat)];
      own = halving ? channel_.reduce(own, received[seat]) : channel_.any_of(received[seat], own);
    }
  }

  Value send(Rank from, Rank to, Range elements) {
    const auto [walk, is_new] = walks_.try_emplace(elements);
    if (is_new) walk->second = channel_.walk_over(elements);
    const Value received = channel_.send({from, holds_[from]}, to, walk->second);
    // Partners meet twice, on one connection.
    const auto [earlier, first_time] = streams_.try_emplace({from, to}, received.index);
    if (!first_time) channel_.builder().follow(received.index, earlier->second, Until::left);
    return received;
  }

  Channel& channel_;
  const Collective& collective_;
  std::uint32_t seats_;
  std::uint32_t pairs_;
  std::vector<Value> holds_;  // by rank
  std::map<Range, Walk> walks_;
  std::map<std::pair<Rank, Rank>, StreamId> streams_;
};

}  // namespace

void halving_doubling(Channel& channel, const Collective& collective) {
  HalvingDoubling{channel, collective}.run();
}

}  // namespace collsim
