#include "configs/importers/chakra/traced_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "configs/importers/chakra/rank_program.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

constexpr double most_replayed_nodes = 50'000'000;
constexpr double most_replayed_memberships = 2'000'000;

/// Tells one group of ranks from all others.
struct GroupKey {
  bool is_pair = false;
  std::string group;
  std::int64_t first = 0;  // its lowest rank, or a pair's sender
  std::int64_t receiver = 0;
  std::int64_t tag = 0;

  friend auto operator<=>(const GroupKey&, const GroupKey&) = default;
};

struct TracedGroup {
  std::optional<std::size_t> size;                      // none where only use tells who is in it
  std::vector<std::pair<Rank, std::uint32_t>> members;  // with their memberships
};

class TraceJoiner {
 public:
  TraceJoiner(std::span<const ChakraFile> files, Rank ranks, Rank lone_rank)
      : files_{files}, ranks_{ranks}, lone_rank_{lone_rank} {}

  TracedProgram make() && {
    facts_.files = std::ssize(files_);
    facts_.version = files_.front().version;
    for (const ChakraFile& file : files_) {
      facts_.bytes += static_cast<std::int64_t>(file.bytes);
      programs_.push_back(program_of_rank(file, graph_, facts_));
    }
    check_size();
    if (files_.size() == 1) find_world();
    for (Rank rank = 0; rank < ranks_; ++rank) {
      const auto& memberships = programs_[file_of(rank)].memberships;
      graph_.workers.push_back({file_of(rank), std::vector<Membership>(memberships.size())});
      for (std::uint32_t membership = 0; membership < memberships.size(); ++membership)
        enrol(rank, membership);
    }
    for (const auto& [key, traced] : groups_) add_group(key, traced);
    for (ChakraProgram& one : programs_) graph_.programs.push_back(std::move(one.program));
    state_assumptions();
    return {std::move(graph_), std::move(facts_)};
  }

 private:
  [[nodiscard]] bool is_shared() const { return files_.size() < ranks_; }
  [[nodiscard]] std::uint32_t file_of(Rank rank) const { return is_shared() ? 0 : rank; }

  [[nodiscard]] const ChakraCalls& membership_of(Rank rank, std::uint32_t membership) const {
    return programs_[file_of(rank)].memberships[membership];
  }

  [[noreturn]] void refuse(Rank rank, std::uint32_t membership, std::size_t call,
                           std::string_view problem, std::string hint) const {
    files_[file_of(rank)].refuse(*membership_of(rank, membership).calls[call].node, problem,
                                 std::move(hint));
  }

  void check_size() const {
    double nodes = 0;
    double memberships = 0;
    for (Rank rank = 0; rank < ranks_; ++rank) {
      nodes += files_[file_of(rank)].nodes.size();
      memberships += programs_[file_of(rank)].memberships.size();
    }
    if (nodes <= most_replayed_nodes && memberships <= most_replayed_memberships) return;
    throw BadInput{
        files_.front().where,
        fmt::format("{} ranks have {:.0f} nodes and {:.0f} peers and groups; the limits "
                    "are {:.0f} and {:.0f}",
                    ranks_, nodes, memberships, most_replayed_nodes, most_replayed_memberships),
        "replay on fewer 'ranks', or trace fewer steps"};
  }

  /// A lone trace's largest group stands for all ranks, unless one says that it is all.
  void find_world() {
    for (const auto& [name, ranks] : files_.front().groups) {
      world_ = std::max(world_, ranks.empty() ? ~std::size_t{0} : ranks.size());
    }
  }

  void enrol(Rank rank, std::uint32_t membership) {
    const ChakraChannel& channel = membership_of(rank, membership).channel;
    if (channel.type != ChakraType::collective) return enrol_in_pair(rank, membership);

    const auto& groups = files_[file_of(rank)].groups;
    const auto listed = groups.find(channel.group);
    GroupKey key{.group = channel.group};
    std::optional<std::size_t> size = ranks_;
    if (listed == groups.end()) {
      if (!channel.group.empty()) size.reset();
    } else if (const auto& members = listed->second; !members.empty() && members.size() != world_) {
      size = members.size();
      key.first = is_shared() ? first_of_tile(members, rank, membership) : members.front();
    }
    TracedGroup& traced = groups_[key];
    traced.size = size;
    traced.members.emplace_back(rank, membership);
  }

  /// The groups of ranks that behave alike have the size and the stride of the lone trace's own.
  [[nodiscard]] std::int64_t first_of_tile(const std::vector<Rank>& members, Rank rank,
                                           std::uint32_t membership) const {
    const std::int64_t stride = members.size() > 1 ? members[1] - members[0] : 1;
    const std::int64_t span = stride * std::ssize(members);
    if (members.back() - members.front() != span - stride || ranks_ % span != 0) {
      refuse(rank, membership, 0,
             fmt::format("is in a group of {} ranks, whose pattern does not repeat to fill {}",
                         members.size(), ranks_),
             "replay on a multiple of the traced job's ranks, or give every rank's file");
    }
    return rank / span * span + rank % stride;
  }

  void enrol_in_pair(Rank rank, std::uint32_t membership) {
    const ChakraChannel& channel = membership_of(rank, membership).channel;
    std::int64_t peer = channel.peer;
    const bool exists = peer >= 0 && peer < ranks_;
    if (exists && is_shared()) peer = (peer + rank + ranks_ - lone_rank_ % ranks_) % ranks_;
    if (!exists || peer == rank) {
      refuse(
          rank, membership, 0,
          fmt::format("names peer {}, which is not another of the {} ranks", channel.peer, ranks_),
          "give a file, and a GPU, for every rank of the traced job");
    }
    const bool sends = channel.type == ChakraType::send;
    TracedGroup& traced =
        groups_[{true, {}, sends ? rank : peer, sends ? peer : rank, channel.tag}];
    traced.size = 2;
    traced.members.emplace(sends ? traced.members.begin() : traced.members.end(), rank, membership);
  }

  void check_attendance(const GroupKey& key, const TracedGroup& traced) const {
    const auto calls_of = [&](auto member) {
      return membership_of(member.first, member.second).calls.size();
    };
    const auto [fewest, most] = std::ranges::minmax(traced.members, {}, calls_of);
    const bool all_come = traced.members.size() == traced.size.value_or(traced.members.size());
    if (all_come && calls_of(fewest) == calls_of(most)) return;

    std::string problem = "is a collective that some of its group never join";
    if (key.is_pair) {
      const bool sends = membership_of(most.first, most.second).channel.type == ChakraType::send;
      problem = fmt::format("is a message from rank {} to rank {} with tag {}, which is never {}",
                            key.first, key.receiver, key.tag, sends ? "received" : "sent");
    }
    refuse(most.first, most.second, all_come ? calls_of(fewest) : 0, problem,
           is_shared() ? "ranks that behave alike cannot match this; give every rank's file"
                       : "the files must be all those of one run, and each whole");
  }

  void add_group(const GroupKey& key, const TracedGroup& traced) {
    check_attendance(key, traced);
    if (!traced.size) guessed_groups_ = true;
    auto& group = graph_.groups.emplace_back();
    for (const auto& [rank, membership] : traced.members) {
      graph_.workers[rank].memberships[membership] = {
          static_cast<std::uint32_t>(graph_.groups.size() - 1), static_cast<Rank>(group.size())};
      group.push_back(rank);
    }
    const auto [first, first_membership] = traced.members.front();
    for (std::size_t call = 0; call < membership_of(first, first_membership).calls.size(); ++call) {
      const std::uint32_t communication = communication_for(traced, call, key.is_pair);
      for (const auto& [rank, membership] : traced.members) {
        programs_[file_of(rank)]
            .program.streams[membership_of(rank, membership).stream][call]
            .communication = communication;
      }
    }
  }

  /// The members' `call`th calls are one collective.
  std::uint32_t communication_for(const TracedGroup& traced, std::size_t call, bool is_pair) {
    const auto [first, first_membership] = traced.members.front();
    const ChakraCall& model = membership_of(first, first_membership).calls[call];
    std::int64_t bytes = 0;
    bool uneven = false;
    for (const auto& [rank, membership] : traced.members) {
      const ChakraCall& own = membership_of(rank, membership).calls[call];
      if (own.op != model.op) {
        refuse(rank, membership, call,
               fmt::format("is another collective than node {} of rank {}, which it meets",
                           model.node->id, first),
               "the ranks of a group must run its collectives in one order");
      }
      uneven = uneven || own.node->size != model.node->size;
      bytes = std::max(bytes, own.node->size.value_or(0));
    }
    if (uneven) ++facts_.not_modelled["calls whose ranks differ in size, which take the largest"];

    const std::optional<Operation> op = is_pair ? Operation::scatter : model.op;
    const std::int64_t blocks =
        is_pair || (op && joins_blocks(*op)) ? std::ssize(traced.members) : 1;
    if (bytes > largest_size.count / blocks) {
      refuse(first, first_membership, call, "makes a buffer past the limit of 1 PiB",
             "sizes are in bytes");
    }
    const DataType type = bytes % width_of(DataType::fp32) == 0 ? DataType::fp32 : DataType::uint8;
    const std::int64_t count = bytes / width_of(type) * blocks;
    const auto [entry, is_new] =
        communications_.try_emplace({op, is_pair, type, count}, graph_.communications.size());
    if (!is_new) return entry->second;
    auto& communication = graph_.communications.emplace_back();
    if (op) {
      communication = Collective{.op = *op,
                                 .algorithm = is_pair ? Algorithm::naive : Algorithm::automatic,
                                 .count = count,
                                 .type = type,
                                 .is_send = is_pair};
      has_roots_ = has_roots_ || (!is_pair && has_root(*op));
    }
    return entry->second;
  }

  void state_assumptions() {
    auto& all = facts_.assumptions;
    if (is_shared()) all.push_back(fmt::format("all {} ranks behave as the one traced", ranks_));
    if (guessed_groups_) all.emplace_back("a group that is not listed holds the ranks that use it");
    if (has_roots_) all.emplace_back("a collective's root is its group's first rank");
  }

  std::span<const ChakraFile> files_;
  Rank ranks_;
  Rank lone_rank_;
  Program graph_;
  TraceFacts facts_;
  std::vector<ChakraProgram> programs_;  // by file
  std::size_t world_ = 0;                // the size of a listed group that stands for all ranks
  std::map<GroupKey, TracedGroup> groups_;
  std::map<std::tuple<std::optional<Operation>, bool, DataType, std::int64_t>, std::uint32_t>
      communications_;
  bool guessed_groups_ = false;
  bool has_roots_ = false;
};

/// The sends and receives between two ranks whose peers were inferred.
struct InferredMessages {
  std::vector<ChakraNode*> sends;
  std::vector<ChakraNode*> receives;
};

using PeersByNode = std::unordered_map<std::uint64_t, std::int64_t>;

PeersByNode peers_named_in(const ChakraFile& file) {
  PeersByNode named;
  for (const ChakraNode& node : file.nodes) {
    if (node.peer_in_group) named[node.id] = *node.peer_in_group;
  }
  return named;
}

std::optional<std::int64_t> inferred_peer(const ChakraFile& file, const ChakraNode& node,
                                          const PeersByNode& named, std::int64_t rank) {
  const auto group = file.groups.find(node.group);
  if (group == file.groups.end()) return std::nullopt;
  const std::vector<std::uint32_t>& members = group->second;
  for (const std::uint64_t parent : node.control_dependencies) {
    const auto peer = named.find(parent);
    if (peer == named.end()) continue;
    if (members.empty()) return peer->second;
    if (peer->second < std::ssize(members)) return members[peer->second];
  }
  if (members.size() != 2) return std::nullopt;
  return members[0] == rank ? members[1] : members[0];
}

}  // namespace

TracedProgram program_from_traces(std::span<const ChakraFile> files, Rank ranks, Rank lone_rank) {
  return TraceJoiner{files, ranks, lone_rank}.make();
}

void infer_peers(std::span<ChakraFile> files) {
  std::map<std::pair<std::int64_t, std::int64_t>, InferredMessages> by_ends;
  for (std::int64_t rank = 0; rank < std::ssize(files); ++rank) {
    const PeersByNode named = peers_named_in(files[rank]);
    for (ChakraNode& node : files[rank].nodes) {
      const bool sends = node.type == ChakraType::send && !node.destination;
      const bool receives = node.type == ChakraType::receive && !node.source;
      if (node.on_cpu || !node.size || (!sends && !receives)) continue;
      const auto peer = inferred_peer(files[rank], node, named, rank);
      if (!peer || peer == rank) continue;
      (sends ? by_ends[{rank, *peer}].sends : by_ends[{*peer, rank}].receives).push_back(&node);
    }
  }
  for (const auto& [ends, messages] : by_ends) {
    if (messages.sends.size() != messages.receives.size()) continue;
    for (ChakraNode* node : messages.sends) node->destination = ends.second;
    for (ChakraNode* node : messages.receives) node->source = ends.first;
  }
}

}  // namespace collsim
