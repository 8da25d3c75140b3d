#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernels/backend.hpp"

namespace collsim {

enum class CheckMode : std::uint8_t {
  automatic,  // full where that is quick, else a sample
  full,
  sample,
  off,
};

struct CheckOptions {
  CheckMode mode = CheckMode::automatic;
  BackendChoice backend = BackendChoice::automatic;
  bool keep_outputs = false;  // makes the check full
  std::unique_ptr<Backend> (*open_backend)(BackendChoice) = make_backend;
  std::int64_t most_kept = 1 << 24;  // elements
  int threads = 1;
};

/// Sums over the checked outputs, against the float64 result. Findings, and no failures.
struct Rounding {
  double squared_error = 0;
  double squared_exact = 0;
  double error = 0;
  double magnitude = 0;  // of the exact results
  double max_relative_error = 0;
  std::int64_t overflows = 0;
  std::int64_t underflows = 0;
  std::uint64_t digest = 0;

  void add(const Rounding& more);
  [[nodiscard]] double relative_l2_error() const {
    return squared_error == 0 ? 0 : std::sqrt(squared_error / squared_exact);
  }
  [[nodiscard]] double bias() const { return error == 0 ? 0 : error / magnitude; }
};

/// The outputs that flipped bits changed.
struct Corruption {
  std::set<std::uint32_t> ranks;
  std::int64_t elements = 0;  // over all ranks
  bool ranks_agree = true;
};

struct CheckResult {
  enum class Status : std::uint8_t { pass, fail, off };

  Status status = Status::off;
  std::string backend;
  std::string fallback;             // why a GPU that is there was not used
  std::int64_t elements = 0;        // output elements checked, over all ranks
  std::int64_t total_elements = 0;  // more than `elements` when they were a sample
  Rounding rounding;
  std::optional<Corruption> corrupted;  // where a fault flips a bit
  std::string failure;                  // names the rank and the chunk
  /// With `keep_outputs`: each rank's result tensor, row by row, in the collective's type.
  std::vector<std::vector<std::byte>> outputs;

  /// Of a full check. It has few enough bits for a double, and so for a sweep.
  [[nodiscard]] std::optional<std::int64_t> digest() const {
    return elements == total_elements ? std::optional<std::int64_t>{rounding.digest >> 16U}
                                      : std::nullopt;
  }
};

}  // namespace collsim
