#pragma once

// Batches on which two backends must agree.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/backend.hpp"

namespace collsim {

struct NamedType {
  DataType type;
  std::string_view name;
};

inline constexpr std::array<NamedType, 12> every_type{{
    {DataType::fp32, "fp32"},
    {DataType::fp64, "fp64"},
    {DataType::fp16, "fp16"},
    {DataType::bf16, "bf16"},
    {DataType::fp8_e4m3, "fp8_e4m3"},
    {DataType::fp8_e5m2, "fp8_e5m2"},
    {DataType::int8, "int8"},
    {DataType::uint8, "uint8"},
    {DataType::int32, "int32"},
    {DataType::uint32, "uint32"},
    {DataType::int64, "int64"},
    {DataType::uint64, "uint64"},
}};

inline constexpr std::array every_operator{Operator::sum, Operator::prod, Operator::min,
                                           Operator::max};

/// A batch, and the memory it starts from.
struct KernelTrial {
  DataType type = DataType::fp32;
  Operator op = Operator::sum;
  std::int64_t ranks = 1;
  std::vector<KernelJob> jobs;
  std::vector<std::size_t> operands;
  std::vector<std::byte> memory;
};

/// Jobs of every alignment, accumulator and scaling: empty, tiny, long, and of many operands.
KernelTrial random_trial(DataType type, Operator op, std::uint64_t seed);

/// Every pair of 8-bit codes, every 16-bit code with every edge value, or every pair of a wider
/// type's edge values.
KernelTrial edge_trial(DataType type, Operator op);

/// Seeded sums of two arrays into a third, as `jobs` jobs whose arrays each have `bytes`.
KernelTrial long_trial(DataType type, std::size_t bytes, std::uint32_t jobs);

/// The whole memory once `backend` has run the trial.
std::vector<std::byte> run_trial(const KernelTrial& trial, Backend& backend);

/// Describes the first element that differs. Any NaN equals any other.
std::optional<std::string> first_difference(DataType type, std::span<const std::byte> expected,
                                            std::span<const std::byte> actual);

}  // namespace collsim
