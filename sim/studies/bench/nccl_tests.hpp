#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "sim/schedule/collective.hpp"

namespace collsim::nccl_tests {

/// What nccl-tests calls things, in the order of the enumerators.
inline constexpr auto programs = std::to_array<std::string_view>(
    {"all_reduce_perf", "reduce_scatter_perf", "all_gather_perf", "broadcast_perf", "reduce_perf",
     "alltoall_perf", "gather_perf", "scatter_perf", "sendrecv_perf"});
inline constexpr auto types =
    std::to_array<std::string_view>({"float", "double", "half", "bfloat16", "f8e4m3", "f8e5m2",
                                     "int8", "uint8", "int32", "uint32", "int64", "uint64"});
inline constexpr auto reductions =
    std::to_array<std::string_view>({"sum", "prod", "min", "max", "avg"});

inline constexpr std::int64_t default_iterations = 20;

/// How the operations that are timed reach the GPU.
struct Launching {
  std::int64_t aggregated = 1;  // in one group, as with -m
  bool blocking = false;        // each waits for the one before, as with -z 1
};

template <typename Enum, std::size_t count>
constexpr std::optional<Enum> named(std::string_view name,
                                    const std::array<std::string_view, count>& names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

/// Into how many equal shards the size is cut. The `count` column is the elements of one.
constexpr std::int64_t shards(Operation op, std::int64_t ranks) {
  return joins_blocks(op) || splits_input(op) ? ranks : 1;
}

}  // namespace collsim::nccl_tests
