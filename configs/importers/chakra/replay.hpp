#pragma once

#include <span>

#include "configs/importers/chakra/chakra_file.hpp"
#include "sim/runtime/program.hpp"
#include "sim/workloads/replay_facts.hpp"

namespace collsim {

struct ChakraReplay {
  Program graph;
  ReplayFacts facts;
};

/// `files` has one for each of the `ranks`; or just one, that of `lone_rank`, which all follow.
/// Throws BadInput where the ranks' calls do not match.
ChakraReplay replay_on_ranks(std::span<const ChakraFile> files, Rank ranks, Rank lone_rank = 0);

}  // namespace collsim
