#pragma once

#include <cstdint>

namespace collsim {

/// Each includes those before it. `baseline` is SSE2 on x86-64 and NEON on AArch64.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

inline InstructionSet best_instruction_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    return InstructionSet::avx512;
  }
  if (__builtin_cpu_supports("avx2")) {
    return InstructionSet::avx2;
  }
#endif
  return InstructionSet::baseline;
}

// Only these wrappers use the wider instructions, with `body` inlined into them. Compiling whole
// files with -mavx2 would let the linker pick their inline functions for every processor.
#ifdef __x86_64__
template <auto body, class... Arguments>
[[gnu::flatten, gnu::target("avx2")]] void with_avx2(Arguments... arguments) {
  body(arguments...);
}

template <auto body, class... Arguments>
[[gnu::flatten, gnu::target("avx512f,avx512bw,avx512dq,avx512vl")]] void with_avx512(
    Arguments... arguments) {
  body(arguments...);
}
#endif

/// The function `body`, compiled for `set`.
template <auto body>
decltype(body) compiled_for([[maybe_unused]] InstructionSet set) {
#ifdef __x86_64__
  if (set == InstructionSet::avx512) {
    return with_avx512<body>;
  }
  if (set == InstructionSet::avx2) {
    return with_avx2<body>;
  }
#endif
  return body;
}

}  // namespace collsim
