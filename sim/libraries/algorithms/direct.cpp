#include "sim/libraries/algorithms/direct.hpp"

#include <vector>

namespace collsim {
namespace {

/// The connections of every ordered pair, round by round.
class AllPairs {
 public:
  AllPairs(Channel& channel, const Collective& collective) : ranks_{collective.rank_count()} {
    channel.builder().expect_connections(std::int64_t{ranks_} * (ranks_ - 1));
    const ChunkLayoutId blocks = channel.chunk_layout(collective.elements().shares(ranks_));
    for (Rank round = 1; round < ranks_; ++round) {
      for (Rank from = 0; from < ranks_; ++from) {
        const Rank to = (from + round) % ranks_;
        const ChunkSequence block{.chunk_layout = blocks,
                                  .first = joins_blocks(collective.op) ? from : to};
        const Value received = channel.send({from, ScheduleBuilder::input(from)}, to, block);
        if (round == 1 && from == 0) first_ = received.index;
      }
    }
    deliver(channel, reduces(collective.op));
  }

  [[nodiscard]] ConnectionId sent(Rank from, Rank round) const {
    return first_ + (round - 1) * ranks_ + from;
  }
  [[nodiscard]] ConnectionId received(Rank to, Rank round) const {
    return sent((to + ranks_ - round) % ranks_, round);
  }

 private:
  void deliver(Channel& channel, bool reduced) const {
    if (!reduced) channel.builder().deliver_by_origin();
    std::vector<Value> by_origin(ranks_);
    for (Rank to = 0; to < ranks_; ++to) {
      by_origin[to] = ScheduleBuilder::input(to);
      for (Rank round = 1; round < ranks_; ++round) {
        by_origin[(to + ranks_ - round) % ranks_] = {received(to, round), Value::Kind::first_lap};
      }
      if (reduced) {
        channel.builder().deliver(to, channel.reduce(by_origin));
      } else {
        for (const Value value : by_origin) channel.builder().deliver(to, value);
      }
    }
  }

  Rank ranks_;
  ConnectionId first_ = 0;
};

}  // namespace

void to_all_at_once(Channel& channel, const Collective& collective) {
  const AllPairs pairs{channel, collective};
}

void pairwise(Channel& channel, const Collective& collective) {
  const AllPairs pairs{channel, collective};
  for (Rank round = 2; round < collective.rank_count(); ++round) {
    for (Rank rank = 0; rank < collective.rank_count(); ++rank) {
      const ConnectionId next = pairs.sent(rank, round);
      channel.builder().follow(next, pairs.sent(rank, round - 1), Until::left);
      channel.builder().follow(next, pairs.received(rank, round - 1), Until::arrived);
    }
  }
}

void send_to_next(Channel& channel, const Collective& collective) {
  const ChunkSequence whole = channel.sequence_over(collective.elements());
  for (Rank from = 0; from < collective.rank_count(); ++from) {
    const Rank to = (from + 1) % collective.rank_count();
    channel.builder().deliver(to, channel.send({from, ScheduleBuilder::input(from)}, to, whole));
  }
}

void direct_all_reduce(Channel& channel, const Collective& collective) {
  const Rank ranks = collective.rank_count();
  channel.builder().expect_connections(2 * std::int64_t{ranks} * (ranks - 1) + ranks);
  const ChunkLayoutId blocks = channel.chunk_layout(collective.elements().shares(ranks));
  std::vector<Value> operands(ranks);
  for (Rank owner = 0; owner < ranks; ++owner) {
    const ChunkSequence block{.chunk_layout = blocks, .first = owner};
    for (Rank from = 0; from < ranks; ++from) {
      const Member sender{from, ScheduleBuilder::input(from)};
      operands[from] = from == owner ? sender.holds : channel.send(sender, owner, block);
    }
    // Sent to itself first, so that each copy has one wait and not one for each peer.
    const Member holder{owner, channel.send({owner, channel.reduce(operands)}, owner, block)};
    for (Rank to = 0; to < ranks; ++to)
      channel.builder().deliver(to, to == owner ? holder.holds : channel.send(holder, to, block));
  }
}

}  // namespace collsim
