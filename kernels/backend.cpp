#include "kernels/backend.hpp"

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"

namespace collsim {

std::unique_ptr<Backend> make_backend(BackendChoice choice) {
  if (choice != BackendChoice::cpu) {
    try {
      return make_cuda_backend();
    } catch (const BackendUnavailable&) {
      if (choice == BackendChoice::cuda) {
        throw;
      }
    }
  }
  return make_cpu_backend(best_instruction_set());
}

}  // namespace collsim
