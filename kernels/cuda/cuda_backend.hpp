#pragma once

#include <memory>

#include "kernels/backend.hpp"

namespace collsim {

/// Throws `BackendUnavailable` where the build has no CUDA, or no device can run the kernels.
std::unique_ptr<Backend> make_cuda_backend();

}  // namespace collsim
