#include "sim/libraries/ideal/ideal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/libraries/algorithms/direct.hpp"
#include "sim/libraries/algorithms/halving_doubling.hpp"
#include "sim/libraries/algorithms/ring.hpp"
#include "sim/libraries/algorithms/sharp.hpp"
#include "sim/libraries/algorithms/tree.hpp"
#include "sim/libraries/msccl/lowering.hpp"
#include "topologies/hash.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

/// Chunks for each hop that a pipeline must fill, so that filling it costs under 2%.
constexpr std::int64_t chunks_per_hop = 64;
constexpr Bytes smallest_default_chunk = 4_KiB;

class IdealBuilder {
 public:
  IdealBuilder(const Cluster& cluster, const Collective& collective, std::span<const LinkId> down)
      : cluster_{cluster},
        collective_{collective},
        down_{down},
        ranks_{collective.rank_count()},
        builder_{collective.ranks, Bytes{width_of(collective.type)}, collective.memory},
        channel_{builder_, {.slicing = slicing()}} {}

  Schedule build(Algorithm algorithm) && {
    if (collective_.op == Operation::send_recv && algorithm != Algorithm::msccl) {
      send_to_next(channel_, collective_);
      return std::move(builder_).finish();
    }
    switch (algorithm) {
      case Algorithm::ring: ring(); break;
      case Algorithm::tree: on_tree({from_root(collective_), binary_heap(ranks_)}); break;
      case Algorithm::binomial_tree:
        on_tree({from_root(collective_), binomial(ranks_), true});
        break;
      case Algorithm::naive: naive(); break;
      case Algorithm::direct: direct_all_reduce(channel_, collective_); break;
      case Algorithm::double_tree: double_tree(); break;
      case Algorithm::sharp: sharp(); break;
      case Algorithm::halving_doubling: halving_doubling(channel_, collective_); break;
      case Algorithm::hierarchical: by_islands(); break;
      case Algorithm::pairwise: pairwise(channel_, collective_); break;
      case Algorithm::msccl: lower_msccl(builder_, collective_); break;
      case Algorithm::automatic:
      case Algorithm::nvls:
      case Algorithm::nvls_tree:
      case Algorithm::pat: throw std::logic_error{"not an algorithm of the ideal library"};
    }
    return std::move(builder_).finish();
  }

 private:
  [[nodiscard]] std::int64_t elements_in(Bytes size) const {
    return std::max<std::int64_t>(1, size.count / width_of(collective_.type));
  }

  [[nodiscard]] Slicing slicing() const {
    return collective_.chunk_size ? Slicing{elements_in(*collective_.chunk_size)} : Slicing{};
  }

  /// For the algorithms that are pointless without a pipeline.
  [[nodiscard]] Slicing pipelined(Range elements, std::int64_t chunks) const {
    if (collective_.chunk_size) return slicing();
    return {std::max(ceil_div(elements.size(), chunks), elements_in(smallest_default_chunk))};
  }

  void on_tree(Tree tree) {
    run_on_tree(channel_, std::move(tree), collective_,
                channel_.sequence_over(collective_.elements()));
  }

  void naive() {
    if (has_root(collective_.op) || collective_.op == Operation::all_reduce) {
      on_tree({from_root(collective_), star(ranks_)});
    } else if (is_wide_all_to_all(collective_)) {
      bundled_all_to_all(channel_, cluster_, collective_);
    } else {
      to_all_at_once(channel_, collective_);
    }
  }

  void ring() {
    const Operation op = collective_.op;
    std::vector<Member> members = from_root(collective_);
    std::vector<Range> blocks;
    blocks.reserve(ranks_);
    for (const Member& member : members) blocks.push_back(collective_.block(member.who));
    const ChunkLayoutId chunk_layout = channel_.chunk_layout(std::move(blocks));
    if (has_root(op))
      return run_on_chain(channel_, members, collective_, {chunk_layout, ranks_ - 1, ranks_});
    go_round(channel_, members, op, chunk_layout);
    channel_.deliver(members);
  }

  void double_tree() {
    for (const std::uint32_t half : {0U, 1U}) {
      Tree tree{from_root(collective_), double_binary(ranks_, half == 1)};
      if (has_root(collective_.op)) {
        // The root stands above two trees of the other ranks.
        const Parents others = double_binary(ranks_ - 1, half == 1);
        tree.parents.assign(1, no_parent);
        for (const std::uint32_t at : others) tree.parents.push_back(at == no_parent ? 0 : at + 1);
      }
      const Range elements = collective_.elements().share(half, 2);
      Channel channel{builder_, {.number = half, .slicing = pipelined(elements, chunks_per_hop)}};
      run_on_tree(channel, std::move(tree), collective_, channel.sequence_over(elements));
    }
  }

  void sharp() {
    const std::vector<Island> islands = nvlink_islands(cluster_, collective_.ranks);
    if (const auto reason = beyond_the_switches(cluster_.sharp, collective_)) {
      throw InvalidConfig{"collective.algorithm", "sharp cannot run: " + *reason,
                          "use another algorithm, or change what the switches' 'sharp' lists"};
    }
    AggregationPlanner planner{cluster_, down_};
    const std::size_t rails = islands.front().heads.size();
    builder_.expect_connections(2 * std::int64_t{ranks_} * rails);
    for (std::uint32_t rail = 0; rail < rails; ++rail) {
      Tree tree = sharp_tree(builder_, planner, islands, rail);
      if (ranks_ == 1) return naive();  // nothing has to move
      const std::int64_t hops_to_fill = 2 * std::int64_t{height(tree.parents)} - 1;
      if (has_root(collective_.op)) {
        const auto root = std::ranges::find(tree.members, collective_.root, &Member::who);
        tree.parents = rerooted(std::move(tree.parents), root - tree.members.begin());
      }
      const Range shard = collective_.elements().share(rail, rails);
      const Slicing chunks = pipelined(shard, chunks_per_hop * hops_to_fill);
      Channel channel{builder_, {.number = rail, .slicing = chunks}};
      run_on_tree(channel, std::move(tree), collective_, channel.sequence_over(shard));
    }
  }

  void by_islands() {
    const std::vector<Island> islands = close_islands(cluster_, collective_.ranks);
    if (islands.size() == 1) return ring();  // there is only the inside
    const bool all_are_heads = islands.size() * islands.front().heads.size() == ranks_;
    if (collective_.op != Operation::all_reduce && !all_are_heads) {
      throw InvalidConfig{
          "collective.algorithm",
          fmt::format("a hierarchical {} needs the same GPUs in every node, each with a "
                      "NIC of its own",
                      name_of(collective_.op)),
          "use ring, or choose ranks that fill their nodes alike"};
    }
    hierarchical(builder_, slicing(), collective_, islands);
  }

  const Cluster& cluster_;
  const Collective& collective_;
  std::span<const LinkId> down_;
  Rank ranks_;
  ScheduleBuilder builder_;
  Channel channel_;
};

class IdealLibrary : public Library {
 public:
  explicit IdealLibrary(const Cluster& cluster) : cluster_{cluster} {}

  [[nodiscard]] LibraryPlan plan(const Collective& collective,
                                 std::span<const LinkId> down) const override {
    const Algorithm algorithm = collective.algorithm;
    if (algorithm != Algorithm::msccl) {
      require_one_of(ideal_algorithms(collective.op), algorithm, collective.op, "ideal");
    }
    Schedule schedule = IdealBuilder{cluster_, collective, down}.build(algorithm);
    charge_for_switches(schedule, cluster_);
    return {std::move(schedule), {algorithm}};
  }

  // `direct` has a connection for every pair, which is too dear to try unasked.
  [[nodiscard]] std::vector<Algorithm> untuned(const Collective& collective) const override {
    std::vector<Algorithm> all = ideal_algorithms(collective.op);
    std::erase_if(all, [&](Algorithm algorithm) {
      return collective.ruled_out[std::size_t(algorithm)] ||
             (algorithm == Algorithm::direct && collective.ruled_out.none()) ||
             (algorithm == Algorithm::sharp && !cluster_.sharp.by_default);
    });
    if (!all.empty()) return all;
    throw InvalidConfig{
        "collective.algorithm",
        fmt::format("library ideal has none of these for {}", name_of(collective.op)),
        "allow more, or write 'auto'"};
  }

  [[nodiscard]] std::uint64_t layout_key(std::span<const VertexId> gpus,
                                         Algorithm algorithm) const override {
    std::uint64_t key = gpus.size();
    if (algorithm != Algorithm::hierarchical) return key;
    for (const VertexId gpu : gpus) key = hash_of(key, gpu);
    return key;
  }

  [[nodiscard]] Efficiency efficiency() const override { return {}; }

 private:
  const Cluster& cluster_;
};

}  // namespace

std::vector<Algorithm> ideal_algorithms(Operation op) {
  using enum Algorithm;
  switch (op) {
    case Operation::all_reduce:
      return {ring,         tree,  naive, sharp, binomial_tree, double_tree, halving_doubling,
              hierarchical, direct};
    case Operation::reduce_scatter:
    case Operation::all_gather:
      return {ring, tree, naive, binomial_tree, halving_doubling, hierarchical, pairwise};
    case Operation::broadcast:
    case Operation::reduce: return {ring, tree, naive, sharp, binomial_tree, double_tree};
    case Operation::gather:
    case Operation::scatter: return {naive, ring, tree, binomial_tree};
    case Operation::all_to_all: return {naive, pairwise};
    case Operation::send_recv: return {naive, ring};
  }
  return {};
}

std::unique_ptr<Library> ideal_library(const Cluster& cluster) {
  return std::make_unique<IdealLibrary>(cluster);
}

}  // namespace collsim
