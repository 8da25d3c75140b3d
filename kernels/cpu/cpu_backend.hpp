#pragma once

#include <memory>

#include "kernels/backend.hpp"
#include "kernels/cpu/instruction_set.hpp"

namespace collsim {

/// `set` is at most `best_instruction_set()`.
std::unique_ptr<Backend> make_cpu_backend(InstructionSet set);

}  // namespace collsim
