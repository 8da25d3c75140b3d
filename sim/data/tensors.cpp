#include "sim/data/tensors.hpp"

#include <algorithm>
#include <cstring>

#include "sim/engine/draws.hpp"

namespace collsim {

std::int64_t row_major(const Collective& collective, std::int64_t element) {
  if (collective.rows == 1) return element;
  const std::int64_t ranks = collective.rank_count();
  const std::int64_t run = collective.count / (ranks * collective.rows);
  const std::int64_t block = element / (run * collective.rows);
  const std::int64_t row = element / run % collective.rows;
  return (row * ranks + block) * run + element % run;
}

std::int64_t element_at(const Collective& collective, std::int64_t row_major_index) {
  if (collective.rows == 1) return row_major_index;
  const std::int64_t ranks = collective.rank_count();
  const std::int64_t run = collective.count / (ranks * collective.rows);
  const std::int64_t runs = row_major_index / run;
  return (runs % ranks * collective.rows + runs / ranks) * run + row_major_index % run;
}

// `random` is positive, so that no sum cancels. Factors stay near 1, so that a product of many
// stays finite.
InputLaw law_of(const Collective& collective) {
  using Law = InputLaw::Kind;
  const InputData& data = collective.data;
  const bool multiplied = collective.reduction == Reduction::prod;
  switch (data.kind) {
    using enum InputData::Kind;
    case sequential: return {Law::sequential};
    case ones: return {Law::uniform, 1, 0};
    case uniform: return {Law::uniform, data.mean, data.spread};
    case normal: return {Law::normal, data.mean, data.spread};
    default: break;
  }
  return is_integer(collective.type) ? InputLaw{Law::whole, 1, multiplied ? 3.0 : 15.0}
                                     : InputLaw{Law::uniform, 1, multiplied ? 0.25 : 1};
}

DrawJob input_run(const Collective& collective, std::uint64_t seed, Rank rank, Range elements,
                  std::size_t place) {
  std::int64_t first = row_major(collective, elements.begin);
  std::int64_t length = elements.size();
  if (joins_blocks(collective.op)) {
    first = elements.begin - collective.block(rank).begin;
  } else if (collective.rows > 1) {
    const std::int64_t run = collective.count / (collective.rank_count() * collective.rows);
    length = std::min(length, run - elements.begin % run);
  }
  return {place, Draws{seed, 0}.of(Drawn::input, rank), std::uint64_t(first), std::size_t(length)};
}

void write_input(const Collective& collective, std::uint64_t seed, Rank rank, std::int64_t element,
                 std::byte* into) {
  const std::size_t width = width_of(collective.type);
  const DrawJob job = input_run(collective, seed, rank, {element, element + 1}, 0);
  if (const auto& listed = collective.data.listed)
    return void(std::memcpy(into, &(*listed)[rank][job.first * width], width));
  const auto backend = make_backend(BackendChoice::cpu);
  backend->reserve(width);
  backend->draw(collective.type, law_of(collective), {&job, 1});
  backend->read(0, {into, width});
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
