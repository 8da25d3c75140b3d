#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/schedule/collective.hpp"

namespace collsim {

/// The reduction of a run of elements, worked out plainly and without the kernels' arithmetic.
class Reference {
 public:
  Reference(const Collective& collective, std::size_t elements);

  void include(const std::byte* input);

  /// Whether `result` is right, for the reductions that do not round: those of integers, and
  /// minima and maxima. Any result of the others is admitted.
  [[nodiscard]] bool admits(const std::byte* result) const;
  /// Whether two results have the same values, counting all NaNs as one.
  [[nodiscard]] bool alike(const std::byte* a, const std::byte* b) const;

  /// The largest, against float64.
  [[nodiscard]] double relative_error(const std::byte* result) const;

 private:
  [[nodiscard]] std::vector<double> decoded(const std::byte* elements) const;
  [[nodiscard]] std::uint64_t integer_at(const std::byte* elements, std::size_t index) const;
  [[nodiscard]] std::uint64_t wrapped(std::uint64_t bits) const;
  [[nodiscard]] std::uint64_t combined(std::uint64_t a, std::uint64_t b) const;

  DataType type_;
  Reduction reduction_;
  std::int64_t inputs_ = 0;
  std::vector<double> reals_;
  std::vector<std::uint64_t> integers_;  // sign-extended where the type has a sign
};

}  // namespace collsim
