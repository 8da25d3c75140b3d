#pragma once

// Stands in for the CUDA runtime, so that the kernels and their launches run on the host, under
// sanitizers. Threads run one after another, which suits kernels that share nothing.

#include <cstddef>
#include <functional>

// NOLINTBEGIN: the names are CUDA's.
#define __device__
#define __global__
#define __launch_bounds__(threads)

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

struct dim3 {
  unsigned x = 1;
};

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInvalidConfiguration,
  cudaErrorInsufficientDriver,
  cudaErrorNoKernelImageForDevice,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaDeviceAttr { cudaDevAttrMultiProcessorCount, cudaDevAttrMaxThreadsPerMultiProcessor };

struct cudaFuncAttributes {};

struct cudaLaunchConfig_t {
  dim3 gridDim;
  dim3 blockDim;
};

inline dim3 gridDim, blockDim, blockIdx, threadIdx;

namespace shim {

/// What the tests may set, and read back.
struct Device {
  cudaError_t driver = cudaSuccess;
  cudaError_t kernel_image = cudaSuccess;
  std::size_t largest_allocation = std::size_t{1} << 32;
  int launches = 0;
  int allocations = 0;
  std::size_t bytes_uploaded = 0;
  std::size_t bytes_downloaded = 0;
};

inline Device device;

cudaError_t launch(const cudaLaunchConfig_t& shape, const std::function<void()>& thread);

}  // namespace shim

const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t cudaMalloc(void** memory, std::size_t bytes);
cudaError_t cudaFree(void* memory);
cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, Kernel) {
  return shim::device.kernel_image;
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel, int, std::size_t) {
  *blocks = 1;
  return cudaSuccess;
}

template <class Argument>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* shape, void (*kernel)(Argument),
                               const Argument& argument) {
  return shim::launch(*shape, [&] { kernel(argument); });
}
// NOLINTEND
