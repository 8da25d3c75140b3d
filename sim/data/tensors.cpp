#include "sim/data/tensors.hpp"

#include <cstring>
#include <vector>

#include "sim/engine/draws.hpp"

namespace collsim {
namespace {

/// Positive, so that no sum cancels and the relative error shows rounding alone.
/// Factors stay near 1, so that a product of many stays finite.
double random_input(const Collective& collective, std::uint64_t draw) {
  const bool multiplied = collective.reduction == Reduction::prod;
  if (is_integer(collective.type)) return 1 + pick(draw, multiplied ? 3 : 15);
  return 1 + (unit_interval(draw) - 0.5) * (multiplied ? 0.25 : 1);
}

}  // namespace

std::int64_t row_major(const Collective& collective, std::int64_t element) {
  if (collective.rows == 1) return element;
  const std::int64_t ranks = collective.rank_count();
  const std::int64_t run = collective.count / (ranks * collective.rows);
  const std::int64_t block = element / (run * collective.rows);
  const std::int64_t row = element / run % collective.rows;
  return (row * ranks + block) * run + element % run;
}

void write_input(const Collective& collective, std::uint64_t seed, Rank rank, Range elements,
                 std::byte* into) {
  const std::size_t width = width_of(collective.type);
  const std::int64_t block_begin = collective.block(rank).begin;
  const std::uint64_t key = Draws{seed, 0}.of(Drawn::input, rank);
  std::vector<double> values(elements.size(), 1);
  for (std::int64_t at = 0; at < elements.size(); ++at) {
    const std::int64_t element = elements.begin + at;
    const std::int64_t index =
        joins_blocks(collective.op) ? element - block_begin : row_major(collective, element);
    switch (collective.data.kind) {
      using enum InputData::Kind;
      case random: values[at] = random_input(collective, nth_draw(key, index)); break;
      case sequential: values[at] = static_cast<double>(index); break;
      case ones: break;
      case listed:
        std::memcpy(into + at * width, &collective.data.listed[rank][index * width], width);
        break;
    }
  }
  if (collective.data.kind == InputData::Kind::listed) return;
  if (!is_integer(collective.type))
    return encode(collective.type, values.data(), values.size(), into);
  for (std::size_t at = 0; at < values.size(); ++at) {
    const auto whole = static_cast<std::int64_t>(values[at]);
    std::memcpy(into + at * width, &whole, width);  // the low bytes, which come first
  }
}

std::int64_t output_length(const Collective& collective, Rank rank) {
  switch (collective.op) {
    using enum Operation;
    case reduce:
    case gather: return rank == collective.root ? collective.count : 0;
    case reduce_scatter:
    case scatter: return collective.block(rank).size();
    case all_to_all: return collective.block(rank).size() * collective.rank_count();
    default: return collective.count;
  }
}

std::int64_t output_index(const Collective& collective, Rank rank, std::optional<Rank> origin,
                          std::int64_t element) {
  if (!splits_input(collective.op)) return row_major(collective, element);
  const Range block = collective.block(rank);
  if (collective.op != Operation::all_to_all) return element - block.begin;
  return row_major(collective, origin.value() * block.size() + element - block.begin);
}

}  // namespace collsim
