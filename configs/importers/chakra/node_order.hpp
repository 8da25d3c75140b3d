#pragma once

#include "configs/importers/chakra/chakra_file.hpp"
#include "sim/workloads/replay_facts.hpp"

namespace collsim {

/// Nodes are known here by their position in the file.
struct ChakraOrder {
  std::vector<std::uint32_t> sequence;  // as in the file, but each after those that it awaits
  std::vector<std::vector<std::uint32_t>> awaited;
};

/// Resolves and counts a file's dependencies. Refuses a repeated id, and a cycle of data.
ChakraOrder order_nodes(const ChakraFile& file, ReplayFacts& facts);

}  // namespace collsim
