#include "sim/libraries/algorithms/direct.hpp"

#include <algorithm>
#include <map>
#include <set>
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

/// Ranks on one switch.
using LeafRanks = std::vector<Rank>;
constexpr std::size_t most_ranks_together = 64;

std::vector<LeafRanks> ranks_by_leaf(const Cluster& cluster, std::span<const VertexId> gpus) {
  std::vector<VertexId> above(cluster.vertices.size());
  for (const Cable& cable : cluster.cables) {
    const auto [lower, upper] = std::minmax(cable.a, cable.b, [&](VertexId one, VertexId other) {
      return cluster.vertices[one].role < cluster.vertices[other].role;
    });
    if (cable.medium != Medium::nvlink) above[lower] = upper;
  }
  std::vector<LeafRanks> all;
  std::map<VertexId, std::size_t> filling;
  for (Rank rank = 0; rank < gpus.size(); ++rank) {
    VertexId leaf = above[gpus[rank]];
    if (cluster.vertices[leaf].role == Role::shared_nic) leaf = above[leaf];
    // Where nodes are wired to each other, no two ranks have the same routes.
    if (cluster.is_gpu(leaf)) leaf = gpus[rank];
    const auto [entry, is_new] = filling.try_emplace(leaf);
    if (is_new || all[entry->second].size() == most_ranks_together) {
      entry->second = all.size();
      all.emplace_back();
    }
    all[entry->second].push_back(rank);
  }
  return all;
}

class Bundler {
 public:
  Bundler(Channel& channel, const Cluster& cluster, const Collective& collective)
      : builder_{channel.builder()},
        cluster_{cluster},
        gpus_{collective.ranks},
        block_{channel.sequence_over(collective.block(0))} {}

  void connect_all() {
    const std::vector<LeafRanks> leaves = ranks_by_leaf(cluster_, gpus_);
    builder_.expect_connections(std::ssize(leaves) * std::ssize(gpus_));
    for (std::size_t from = 0; from < leaves.size(); ++from) {
      std::set<std::uint32_t> domains;
      for (const Rank rank : leaves[from]) domains.insert(domain_of(rank));
      for (std::size_t to = 0; to < leaves.size(); ++to) {
        if (std::ranges::none_of(leaves[to],
                                 [&](Rank rank) { return domains.contains(domain_of(rank)); })) {
          connect_apart(leaves[from], leaves[to], to + leaves.size() - from);
        } else {
          connect_near(leaves[from], leaves[to], domains.size() == leaves[from].size());
        }
      }
    }
  }

 private:
  [[nodiscard]] std::uint32_t domain_of(Rank rank) const {
    return cluster_.node(gpus_[rank]).domain;
  }

  void connect(Rank from, Rank to, std::size_t copies) {
    if (from != to && copies > 0)
      builder_.open({.from = from,
                     .to = to,
                     .via = from,
                     .sequence = block_,
                     .copies = static_cast<std::uint16_t>(copies)});
  }

  // The a * b pairs lie in a row, of which each sender takes a stretch of b and each receiver one
  // of a. `turn` varies who meets whom, so that all rails are met equally often.
  void connect_apart(const LeafRanks& senders, const LeafRanks& receivers, std::size_t turn) {
    const std::size_t a = senders.size();
    const std::size_t b = receivers.size();
    for (std::size_t at = 0, end = 0; at < a * b; at = end) {
      end = std::min((at / b + 1) * b, (at / a + 1) * a);
      connect(senders[at / b], receivers[(at / a + turn) % b], end - at);
    }
  }

  // On two rails of the same nodes, each rank has one peer on NVLink. Otherwise every pair is kept.
  void connect_near(const LeafRanks& senders, const LeafRanks& receivers, bool one_a_domain) {
    const auto domain = [&](Rank rank) { return domain_of(rank); };
    const bool are_rails =
        one_a_domain && std::ranges::equal(senders, receivers, {}, domain, domain);
    for (std::size_t at = 0; at < senders.size(); ++at) {
      if (are_rails) {
        connect(senders[at], receivers[at], 1);
        connect(senders[at], receivers[(at + 1) % receivers.size()], receivers.size() - 1);
      } else {
        for (const Rank to : receivers) connect(senders[at], to, 1);
      }
    }
  }

  ScheduleBuilder& builder_;
  const Cluster& cluster_;
  std::span<const VertexId> gpus_;
  ChunkSequence block_;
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

void bundled_all_to_all(Channel& channel, const Cluster& cluster, const Collective& collective) {
  Bundler{channel, cluster, collective}.connect_all();
}

}  // namespace collsim
