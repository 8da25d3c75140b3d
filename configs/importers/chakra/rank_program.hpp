#pragma once

#include "configs/importers/chakra/chakra_file.hpp"
#include "sim/runtime/program.hpp"
#include "sim/workloads/trace_facts.hpp"

namespace collsim {

/// With whom a rank talks: a process group, or one peer under one tag.
struct ChakraChannel {
  ChakraType type = ChakraType::collective;
  std::string group;
  std::int64_t peer = 0;
  std::int64_t tag = 0;

  friend auto operator<=>(const ChakraChannel&, const ChakraChannel&) = default;
};

struct ChakraCall {
  const ChakraNode* node = nullptr;
  std::optional<Operation> op;  // none for a barrier, a send or a receive
};

/// A channel's calls, which are the operations of one stream.
struct ChakraCalls {
  ChakraChannel channel;
  std::size_t stream = 0;
  std::vector<ChakraCall> calls;
};

/// A file as a program whose operations lack their collectives, which the other ranks have a say
/// in.
struct ChakraProgram {
  RankProgram program;
  std::vector<ChakraCalls> memberships;
};

/// Adds its labels to `graph`, and its counts to `facts`. The file must outlive the result.
ChakraProgram program_of_rank(const ChakraFile& file, Program& graph, TraceFacts& facts);

}  // namespace collsim
