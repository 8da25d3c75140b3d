#include "configs/importers/chakra/peers.hpp"

#include <unordered_map>

namespace collsim {
namespace {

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
