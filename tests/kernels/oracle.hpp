#pragma once

// The arithmetic again, slowly and from the definitions, sharing no code with kernels/.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/selfcheck/trial.hpp"

namespace collsim::oracle {

/// The value of a bit pattern of a floating-point type.
double value_of(DataType type, std::uint64_t code);

/// The bit pattern nearest to `value`, ties to even.
std::uint64_t code_of(DataType type, double value);

/// The whole memory once the trial has run.
std::vector<std::byte> run(const KernelTrial& trial);

}  // namespace collsim::oracle
