#include "kernels/cuda/cuda_backend.hpp"

namespace collsim {

std::unique_ptr<Backend> make_cuda_backend() {
  throw BackendUnavailable(
      "this collsim was built without CUDA (that takes nvcc 12 or later, and -DCOLLSIM_CUDA=ON)");
}

}  // namespace collsim
