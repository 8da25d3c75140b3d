#include "sim/studies/explain/suspects.hpp"

#include <map>
#include <set>

namespace collsim {
namespace {

/// A fault on more nodes than this is one suspect: no single node is to blame for it.
constexpr std::size_t most_nodes_apart = 16;

// Its place in the list keys the others' draws, and its links shape the reduced topology that ECMP
// hashes on.
void neutralise(LinkFault& fault) { fault = {.links = fault.links, .window = {.start = never}}; }

std::string cause_of(const auto& fault) { return fault.cause().empty() ? "none" : fault.cause(); }

FaultSuspect rank_suspect(const RankFault& fault, const std::set<VertexId>& gpus) {
  return {{.cause = cause_of(fault), .gpus = {gpus.begin(), gpus.end()}},
          [number = fault.number, gpus](Faults& faults) {
            for (RankFault& other : faults.ranks) {
              if (other.number != number) continue;
              std::erase_if(other.gpus, [&](VertexId gpu) { return gpus.contains(gpu); });
            }
            std::erase_if(faults.ranks, [](const RankFault& other) { return other.gpus.empty(); });
          }};
}

std::vector<FaultSuspect> rank_suspects(const Cluster& cluster, std::span<const RankFault> faults) {
  struct Written {
    const RankFault* slowest = nullptr;  // of the faults drawn from it
    std::set<VertexId> gpus;
    std::map<std::uint32_t, std::set<VertexId>> by_node;
  };
  std::map<std::uint32_t, Written> by_number;
  for (const RankFault& fault : faults) {
    Written& written = by_number[fault.number];
    if (!written.slowest || fault.slowdown > written.slowest->slowdown) written.slowest = &fault;
    for (const VertexId gpu : fault.gpus) {
      written.gpus.insert(gpu);
      written.by_node[cluster.node_of[gpu]].insert(gpu);
    }
  }
  std::vector<FaultSuspect> suspects;
  for (const auto& [number, written] : by_number) {
    if (written.by_node.size() > most_nodes_apart) {
      suspects.push_back(rank_suspect(*written.slowest, written.gpus));
      continue;
    }
    for (const auto& [node, gpus] : written.by_node) {
      suspects.push_back(rank_suspect(*written.slowest, gpus));
    }
  }
  return suspects;
}

FaultSuspect traffic_suspect(const Traffic& traffic) {
  std::set<VertexId> senders;
  for (const auto& [from, to] : traffic.pairs) senders.insert(from);
  return {{.cause = "traffic", .gpus = {senders.begin(), senders.end()}},
          [number = traffic.number](Faults& faults) {
            std::erase_if(faults.traffic, [&](const Traffic& one) { return one.number == number; });
          }};
}

}  // namespace

std::vector<FaultSuspect> suspects_among(const Cluster& cluster, const Faults& faults) {
  std::vector<FaultSuspect> suspects = rank_suspects(cluster, faults.ranks);
  for (std::size_t index = 0; index < faults.links.size(); ++index) {
    const LinkFault& fault = faults.links[index];
    if (fault.links.empty()) continue;
    suspects.push_back({{.cause = cause_of(fault),
                         .links = fault.links,
                         .whole_switch = fault.whole_switch,
                         .is_of_pcie = fault.is_of_pcie},
                        [index](Faults& all) { neutralise(all.links[index]); }});
  }
  for (const Traffic& traffic : faults.traffic) {
    if (!traffic.pairs.empty()) suspects.push_back(traffic_suspect(traffic));
  }
  return suspects;
}

Faults without_faults(Faults faults) {
  for (LinkFault& fault : faults.links) neutralise(fault);
  return {.links = std::move(faults.links)};
}

}  // namespace collsim
