#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include "kernels/backend.hpp"

namespace collsim {

inline void check_cuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) {
    return;
  }
  const std::string problem =
      std::string("CUDA could not ") + action + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) {  // others' jobs may fill the device
    throw BackendUnavailable(problem);
  }
  throw std::runtime_error(problem);
}

/// An allocation on the device that only grows.
class DeviceMemory {
 public:
  [[nodiscard]] std::byte* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// What the memory held is lost.
  void reserve(std::size_t bytes) {
    if (bytes <= size_) {
      return;
    }
    data_.reset();  // first, since the device may not hold both
    size_ = 0;
    void* data = nullptr;
    check_cuda(cudaMalloc(&data, bytes), ("allocate " + std::to_string(bytes) + " bytes").c_str());
    data_.reset(static_cast<std::byte*>(data));
    size_ = bytes;
  }

  void write(std::size_t place, std::span<const std::byte> bytes) const {
    check_cuda(cudaMemcpy(data() + place, bytes.data(), bytes.size(), cudaMemcpyHostToDevice),
               "copy to the device");
  }

  void read(std::size_t place, std::span<std::byte> bytes) const {
    check_cuda(cudaMemcpy(bytes.data(), data() + place, bytes.size(), cudaMemcpyDeviceToHost),
               "copy from the device");
  }

 private:
  struct Free {
    void operator()(std::byte* data) const { cudaFree(data); }
  };

  std::unique_ptr<std::byte, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace collsim
