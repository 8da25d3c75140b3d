#include "kernels/cpu/loops.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "kernels/inputs.hpp"

namespace collsim {
namespace {

template <class Format>
typename Format::Value value_at(const void* array, std::size_t index) {
  typename Format::Stored stored;
  std::memcpy(&stored, static_cast<const std::byte*>(array) + (index * sizeof stored),
              sizeof stored);
  return Format::widen(stored);
}

template <class Format>
void round_into(void* array, std::size_t index, typename Format::Value value) {
  const typename Format::Stored stored = Format::narrow(value);
  std::memcpy(static_cast<std::byte*>(array) + (index * sizeof stored), &stored, sizeof stored);
}

template <class Out, class In, Scaling scaling = Scaling::none>
[[gnu::flatten]] void map_loop(void* out, const void* in, std::size_t count, Divisor divisor) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    const auto value = scale<scaling>(value_at<In>(in, i), divisor);
    if constexpr (narrower_than_fp32<Out> && std::is_same_v<typename In::Value, double>) {
      round_into<Out>(out, i, round_to_odd(value));
    } else {
      round_into<Out>(out, i, static_cast<typename Out::Value>(value));
    }
  }
}

constexpr std::size_t block_bytes = 4 * cache_line;
constexpr std::size_t prefetch_distance = 2048;

/// A loop that rounds fills the processor's window before it has asked memory for enough.
/// The address may lie past the array: a prefetch never faults.
[[gnu::always_inline]] inline void prefetch_block(const void* array, std::size_t offset) {
  const auto ahead = reinterpret_cast<std::uintptr_t>(array) + offset + prefetch_distance;
#pragma GCC unroll 4
  for (std::size_t line = 0; line < block_bytes; line += cache_line) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + line));
  }
}

/// Two bf16 elements at once. Each is widened and narrowed where it lies in their word, which
/// spares the vector shuffles that would otherwise keep AVX2 below the speed of memory.
template <Operator op>
std::uint32_t combine_bf16_pair(std::uint32_t left, std::uint32_t right) {
  constexpr std::uint32_t upper = 0xffff0000;
  const auto combined = [](std::uint32_t a, std::uint32_t b) {
    return Bf16::rounded_in_place(combine<op>(same_bits<float>(a), same_bits<float>(b)));
  };
  return (combined(left & upper, right & upper) & upper) |
         (combined(left << 16, right << 16) >> 16);
}

template <class Out, class Right, Operator op>
void combine_elements(void* out, const void* left, const void* right, std::size_t begin,
                      std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    round_into<Out>(out, begin + i,
                    combine<op>(value_at<Out>(left, begin + i), value_at<Right>(right, begin + i)));
  }
}

/// Whole blocks have a fixed length, so that their loops need no remainder.
template <class Out, class Right, Operator op>
[[gnu::flatten]] void combine_loop(void* out, const void* left, const void* right,
                                   std::size_t count) {
  constexpr std::size_t block = block_bytes / sizeof(typename Right::Stored);
  std::size_t begin = 0;
  for (; begin + block <= count; begin += block) {
    if constexpr (narrower_than_fp32<Right>) {
      prefetch_block(left, begin * sizeof(typename Out::Stored));
      prefetch_block(right, begin * sizeof(typename Right::Stored));
    }
    if constexpr (std::is_same_v<Out, Bf16>) {
      using Pair = Native<std::uint32_t>;
#pragma omp simd
      for (std::size_t i = 0; i < block / 2; ++i) {
        const std::size_t pair = (begin / 2) + i;
        round_into<Pair>(
            out, pair,
            combine_bf16_pair<op>(value_at<Pair>(left, pair), value_at<Pair>(right, pair)));
      }
    } else {
      combine_elements<Out, Right, op>(out, left, right, begin, block);
    }
  }
  combine_elements<Out, Right, op>(out, left, right, begin, count - begin);
}

template <class Out, class Right>
std::array<CombineLoop, 4> combine_loops(InstructionSet set) {
  return {compiled_for<combine_loop<Out, Right, Operator::sum>>(set),
          compiled_for<combine_loop<Out, Right, Operator::prod>>(set),
          compiled_for<combine_loop<Out, Right, Operator::min>>(set),
          compiled_for<combine_loop<Out, Right, Operator::max>>(set)};
}

template <class Format, InputLaw::Kind kind>
[[gnu::flatten]] void draw_loop(void* out, InputLaw law, DrawJob job) {
#pragma omp simd
  for (std::size_t i = 0; i < job.elements; ++i)
    round_into<Native<typename Format::Stored>>(
        out, i, stored_as<Format>(drawn_value<kind>(law, job.key, job.first + i)));
}

template <class Format, class Number, Operator op>
[[gnu::flatten]] void tally_loop(void* totals, const void* in, std::size_t count, bool is_first) {
  if (is_first) return map_loop<Native<Number>, Format>(totals, in, count, {});
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i)
    round_into<Native<Number>>(totals, i,
                               combined_plainly(op, value_at<Native<Number>>(totals, i),
                                                static_cast<Number>(value_at<Format>(in, i))));
}

template <class Format, class Number>
std::array<TallyLoop, 4> tally_loops(InstructionSet set) {
  return {compiled_for<tally_loop<Format, Number, Operator::sum>>(set),
          tally_loop<Format, Number, Operator::prod>, tally_loop<Format, Number, Operator::min>,
          tally_loop<Format, Number, Operator::max>};
}

template <class Format>
Loops loops_of(InstructionSet set) {
  using enum InputLaw::Kind;
  Loops loops{.decode = compiled_for<map_loop<Native<double>, Format>>(set),
              .combine = combine_loops<Format, Format>(set),
              .draw = {compiled_for<draw_loop<Format, uniform>>(set),
                       compiled_for<draw_loop<Format, normal>>(set),
                       compiled_for<draw_loop<Format, whole>>(set), draw_loop<Format, sequential>},
              .tally = tally_loops<Format, double>(set)};
  if constexpr (std::is_integral_v<typename Format::Value>) {
    loops.tally_integers = tally_loops<Format, WideInteger<Format>>(set);
    loops.divide = map_loop<Format, Format, Scaling::divide>;  // no vector divides integers
  } else {
    loops.encode = compiled_for<map_loop<Format, Native<double>>>(set);
    loops.divide = compiled_for<map_loop<Format, Format, Scaling::divide>>(set);
    loops.multiply = compiled_for<map_loop<Format, Format, Scaling::reciprocal>>(set);
  }
  if constexpr (narrower_than_fp32<Format>) {
    loops.widen = compiled_for<map_loop<Fp32, Format>>(set);
    loops.narrow = compiled_for<map_loop<Format, Fp32>>(set);
    loops.accumulate = combine_loops<Fp32, Format>(set);
  }
  return loops;
}

}  // namespace

const Loops& loops_for(InstructionSet set, DataType type) {
  return *visit_format(type, [set]<class Format>(Format) {
    static const std::array by_set{loops_of<Format>(InstructionSet::baseline),
                                   loops_of<Format>(InstructionSet::avx2),
                                   loops_of<Format>(InstructionSet::avx512)};
    return &by_set.at(static_cast<std::size_t>(set));
  });
}

}  // namespace collsim
