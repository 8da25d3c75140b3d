#pragma once

#include <cstddef>
#include <cstdint>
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
};

struct CheckResult {
  enum class Status : std::uint8_t { pass, fail, off };

  Status status = Status::off;
  std::string backend;
  std::string fallback;             // why a GPU that is there was not used
  std::int64_t elements = 0;        // output elements checked, over all ranks
  std::int64_t total_elements = 0;  // more than `elements` when they were a sample
  /// How far rounding took any checked element from the float64 result. A finding, not a failure.
  double max_relative_error = 0;
  std::string failure;  // names the rank and the chunk
  /// With `keep_outputs`: each rank's result tensor, row by row, in the collective's type.
  std::vector<std::vector<std::byte>> outputs;
};

}  // namespace collsim
