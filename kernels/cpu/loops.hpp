#pragma once

#include <array>
#include <cstddef>

#include "kernels/arithmetic.hpp"
#include "kernels/cpu/instruction_set.hpp"

namespace collsim {

inline constexpr std::size_t cache_line = 64;

// `out` may be the very array `in` or `left`, and overlaps nothing else.
using MapLoop = void (*)(void* out, const void* in, std::size_t count, Divisor divisor);
using CombineLoop = void (*)(void* out, const void* left, const void* right, std::size_t count);

using DrawLoop = void (*)(void* out, InputLaw law, DrawJob job);
/// The first operand of a tally starts it.
using TallyLoop = void (*)(void* totals, const void* in, std::size_t count, bool is_first);

/// The vectorised loops over arrays of one type.
struct Loops {
  MapLoop encode = nullptr;            // from doubles; floating point only
  MapLoop decode = nullptr;            // to doubles
  std::array<CombineLoop, 4> combine;  // by Operator
  MapLoop divide = nullptr;
  MapLoop multiply = nullptr;  // by the reciprocal; floating point only

  std::array<DrawLoop, 4> draw;    // by InputLaw::Kind
  std::array<TallyLoop, 4> tally;  // by Operator
  std::array<TallyLoop, 4> tally_integers;

  // Only for types narrower than fp32.
  MapLoop widen = nullptr;
  MapLoop narrow = nullptr;
  std::array<CombineLoop, 4> accumulate;  // `out` and `left` are fp32
};

const Loops& loops_for(InstructionSet set, DataType type);

}  // namespace collsim
