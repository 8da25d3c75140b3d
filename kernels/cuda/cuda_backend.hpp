#pragma once

#include <cstddef>
#include <memory>

#include "kernels/backend.hpp"

namespace collsim {

/// A launch has at most this many times the threads that the device holds at once. With one wave,
/// multiprocessors that finish early stand idle. With no limit, every packet must look up its job.
inline constexpr std::size_t most_waves = 16;

/// Throws `BackendUnavailable` where the build has no CUDA, or no device can run the kernels.
std::unique_ptr<Backend> make_cuda_backend();

}  // namespace collsim
