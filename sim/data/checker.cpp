// Each rank's input stands for a random 64-bit number, and a reduction for their sum. A wrong set
// of inputs has the right sum once in 2^64 times. Only on failure are the inputs counted.

#include "sim/data/checker.hpp"

#include <fmt/core.h>

#include <vector>

#include "sim/data/tracer.hpp"
#include "topologies/hash.hpp"

namespace collsim {
namespace {

std::string what_is_wrong(const Recipe& recipe, const Recipe::Output& output, Rank ranks) {
  std::vector<std::uint64_t> uses(output.slot + 1);
  std::vector<std::uint64_t> counted(ranks);
  uses.back() = 1;
  for (Slot slot = output.slot + 1; slot-- > 0;) {
    if (const auto input = recipe.steps[slot].input) counted[*input] += uses[slot];
    for (const Slot operand : recipe.operands[slot]) uses[operand] += uses[slot];
  }
  Rank rank = 0;
  const auto wanted = [&] { return output.origin.value_or(rank) == rank ? 1U : 0U; };
  while (counted.at(rank) == wanted()) ++rank;
  if (counted[rank] == 0) return fmt::format("the input of rank {} is missing", rank);
  if (wanted() == 0) return fmt::format("it holds the input of rank {}, and should not", rank);
  return fmt::format("the input of rank {} is counted {} times", rank, counted[rank]);
}

}  // namespace

void prove(const Recipe& recipe, const Collective& collective) {
  std::vector<std::uint64_t> sums(recipe.steps.size());
  for (Slot slot = 0; slot < sums.size(); ++slot) {
    if (const auto input = recipe.steps[slot].input) sums[slot] = hash_of(*input);
    for (const Slot operand : recipe.operands[slot]) sums[slot] += sums[operand];
  }
  std::uint64_t everyone = 0;
  if (reduces(collective.op)) {
    for (Rank rank = 0; rank < collective.rank_count(); ++rank) everyone += hash_of(rank);
  }
  for (const Recipe::Output& output : recipe.outputs) {
    if (sums[output.slot] == (output.origin ? hash_of(*output.origin) : everyone)) continue;
    throw WrongSchedule{fmt::format("{}: {}", name_chunk(collective, output.rank, recipe.elements),
                                    what_is_wrong(recipe, output, collective.rank_count()))};
  }
}

}  // namespace collsim
