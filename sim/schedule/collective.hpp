#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/backend.hpp"
#include "sim/schedule/range.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

enum class Operation : std::uint8_t {
  all_reduce,
  reduce_scatter,
  all_gather,
  broadcast,
  reduce,
  all_to_all,
  gather,
  scatter,
  send_recv,
};

enum class Algorithm : std::uint8_t {
  automatic,
  ring,
  tree,
  naive,
  sharp,
  binomial_tree,
  double_tree,
  halving_doubling,
  hierarchical,
  pairwise,
  nvls,
  nvls_tree,
  direct,
  pat,
  msccl,  // from a file, so users never write this name
};

enum class Reduction : std::uint8_t { sum, prod, min, max, mean };

/// The names that users write, in the order of the enumerators.
inline constexpr auto operation_names =
    std::to_array<std::string_view>({"all_reduce", "reduce_scatter", "all_gather", "broadcast",
                                     "reduce", "all_to_all", "gather", "scatter", "send_recv"});
inline constexpr auto algorithm_names = std::to_array<std::string_view>(
    {"auto", "ring", "tree", "naive", "sharp", "binomial_tree", "double_tree", "halving_doubling",
     "hierarchical", "pairwise", "nvls", "nvls_tree", "direct", "pat"});
inline constexpr auto reduction_names =
    std::to_array<std::string_view>({"sum", "prod", "min", "max", "mean"});
inline constexpr auto data_type_names =
    std::to_array<std::string_view>({"fp32", "fp64", "fp16", "bf16", "fp8_e4m3", "fp8_e5m2", "int8",
                                     "uint8", "int32", "uint32", "int64", "uint64"});

constexpr std::string_view name_of(Operation op) { return operation_names.at(std::size_t(op)); }
constexpr std::string_view name_of(Algorithm how) {
  return how == Algorithm::msccl ? "msccl" : algorithm_names.at(std::size_t(how));
}
constexpr std::string_view name_of(Reduction how) { return reduction_names.at(std::size_t(how)); }
constexpr std::string_view name_of(DataType type) { return data_type_names.at(std::size_t(type)); }

constexpr bool reduces(Operation op) {
  return op == Operation::all_reduce || op == Operation::reduce_scatter || op == Operation::reduce;
}
/// Whether each rank's input is one block of the result.
constexpr bool joins_blocks(Operation op) {
  return op == Operation::all_gather || op == Operation::gather;
}
/// Whether a rank's input is cut into a block for each rank.
constexpr bool splits_input(Operation op) {
  return op == Operation::reduce_scatter || op == Operation::scatter || op == Operation::all_to_all;
}
constexpr bool has_root(Operation op) {
  return op == Operation::broadcast || op == Operation::reduce || op == Operation::gather ||
         op == Operation::scatter;
}

/// A position in `Collective::ranks`.
using Rank = std::uint32_t;

struct InputData {
  enum class Kind : std::uint8_t { random, sequential, ones, listed, uniform, normal };

  Kind kind = Kind::random;
  /// For `listed`: each rank's input tensor, row by row, as elements of the collective's type.
  std::shared_ptr<const std::vector<std::vector<std::byte>>> listed;
  double mean = 0;
  double spread = 0;         // the width of `uniform`, or the standard deviation
  std::int64_t flushed = 0;  // of a file's values, to zero by their rounding
};

/// Some of an enumeration's values, by their numbers.
using EnumSet = std::bitset<16>;

struct MscclAlgorithm;

/// What is asked for, whatever the algorithm.
struct Collective {
  Operation op = Operation::all_reduce;
  Algorithm algorithm = Algorithm::automatic;
  EnumSet ruled_out;  // the algorithms that `auto` may not choose
  /// Elements in the larger of a rank's input and output.
  std::int64_t count = 0;
  /// The product of the tensor's dimensions before the one that is split or joined.
  std::int64_t rows = 1;
  std::vector<std::int64_t> shape;  // of that larger buffer, where the user gave one
  DataType type = DataType::fp32;
  Reduction reduction = Reduction::sum;
  Accumulator accumulator = Accumulator::element;  // wherever several operands meet
  std::vector<VertexId> ranks;                     // the GPUs that take part, in order; never empty
  Rank root = 0;
  bool is_send = false;  // from one rank to another, which runs as a scatter of twice its size
  std::optional<Bytes> chunk_size;
  std::int64_t iterations = 1;
  InputData data;
  std::shared_ptr<const MscclAlgorithm> msccl;  // for `Algorithm::msccl`
  bool may_bundle = false;                      // or coalesce, where the schedule is only timed
  std::optional<Bytes> memory;                  // of the machine that simulates it

  [[nodiscard]] Rank rank_count() const { return static_cast<Rank>(ranks.size()); }
  [[nodiscard]] Bytes size() const { return Bytes{width_of(type)} * count; }
  /// What a result calls it, and its size there.
  [[nodiscard]] std::string_view name() const { return is_send ? "send" : name_of(op); }
  [[nodiscard]] Bytes listed_size() const { return is_send ? size() / 2 : size(); }
  [[nodiscard]] double bus_factor() const;
  [[nodiscard]] std::int64_t row_length() const {
    return std::max<std::int64_t>(shape.empty() ? count : shape.back(), 1);
  }
  [[nodiscard]] Range elements() const { return {0, count}; }
  [[nodiscard]] Range block(Rank rank) const { return elements().share(rank, rank_count()); }
};

/// Throws InvalidConfig, which lists the `offered` ones, if a library lacks the algorithm.
void require_one_of(std::span<const Algorithm> offered, Algorithm algorithm, Operation op,
                    std::string_view library);

/// nccl-tests' ratio of bus bandwidth to size over time.
constexpr double bus_factor(Operation op, std::int64_t ranks) {
  const double others = static_cast<double>(ranks - 1) / static_cast<double>(ranks);
  if (op == Operation::all_reduce) return 2 * others;
  return joins_blocks(op) || splits_input(op) ? others : 1;
}

}  // namespace collsim
