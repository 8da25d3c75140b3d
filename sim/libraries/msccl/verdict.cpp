#include "sim/libraries/msccl/verdict.hpp"

#include <fmt/format.h>

#include "topologies/hash.hpp"

namespace collsim {
namespace {

/// What belongs in one chunk of an output.
struct WantedChunk {
  std::uint32_t chunk = 0;
  std::optional<Rank> origin;  // none for the sum of all
};

WantedChunk wanted_at(const MscclProgram& program, Rank rank, std::uint32_t at) {
  const std::uint32_t block = program.chunks / program.ranks;
  switch (program.op) {
    case Operation::all_gather: return {at, at / block};
    case Operation::reduce_scatter: return {rank * block + at};
    case Operation::all_to_all: return {rank * block + at % block, at / block};
    default: return {at};
  }
}

/// How often each rank's input is in a content.
std::vector<std::uint32_t> inputs_in(const MscclAlgorithm& algorithm, MscclContentId whole) {
  std::vector<std::uint32_t> counts(algorithm.program.ranks);
  std::vector<std::uint32_t> uses(whole + 1);
  uses.back() = 1;
  for (MscclContentId id = whole; id > 0; --id) {
    const MscclContent& content = algorithm.contents[id];
    if (uses[id] == 0) continue;
    (content.kind == MscclContent::Kind::input ? counts : uses)[content.first] += uses[id];
    if (content.kind == MscclContent::Kind::sum) uses[content.second] += uses[id];
  }
  return counts;
}

std::string difference_from(WantedChunk wanted, MscclContentId id, const MscclAlgorithm& algorithm,
                            const MscclOrder& order) {
  const MscclContent& content = algorithm.contents[id];
  if (content.kind == MscclContent::Kind::unwritten) return "no input ever reaches it";
  if (content.kind == MscclContent::Kind::spoilt) {
    return order.describe(content.first) + " adds chunks that do not belong together";
  }
  const std::vector<std::uint32_t> counts = inputs_in(algorithm, id);
  for (Rank rank = 0; rank < counts.size(); ++rank) {
    if (wanted.origin.value_or(rank) != rank && counts[rank] > 0) {
      return fmt::format("it holds the input of rank {}, and should not", rank);
    }
    if (counts[rank] > 1) {
      return fmt::format("the input of rank {} is counted {} times", rank, counts[rank]);
    }
    if (!wanted.origin && counts[rank] == 0) {
      return fmt::format("the input of rank {} is missing", rank);
    }
  }
  const std::uint32_t inputs = algorithm.program.chunks_in(MscclBuffer::input, 0);
  return fmt::format("it is made from chunk {} of the input, and should be from chunk {}",
                     content.chunk % inputs, wanted.chunk % inputs);
}

}  // namespace

std::string first_wrong_output(const MscclAlgorithm& algorithm, const MscclOrder& order) {
  const MscclProgram& program = algorithm.program;
  std::uint64_t everyone = 0;
  for (Rank rank = 0; rank < program.ranks; ++rank) everyone += hash_of(rank);

  for (Rank rank = 0; rank < program.ranks; ++rank) {
    for (std::uint32_t at = 0; at < algorithm.outputs[rank].size(); ++at) {
      const MscclContentId id = algorithm.outputs[rank][at];
      const MscclContent& content = algorithm.contents[id];
      const WantedChunk wanted = wanted_at(program, rank, at);
      if (content.terms > 0 && content.chunk == wanted.chunk &&
          content.fingerprint == (wanted.origin ? hash_of(*wanted.origin) : everyone)) {
        continue;
      }
      return fmt::format("rank {}, chunk {} of the output: {}", rank, at,
                         difference_from(wanted, id, algorithm, order));
    }
  }
  return {};
}

}  // namespace collsim
