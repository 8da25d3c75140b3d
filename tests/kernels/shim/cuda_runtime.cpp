#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>
#include <iterator>
#include <map>
#include <new>

namespace {

constexpr std::align_val_t device_alignment{256};

/// Sizes by address.
std::map<std::uintptr_t, std::size_t>& allocations() {
  static std::map<std::uintptr_t, std::size_t> sizes;
  return sizes;
}

bool is_on_device(const void* memory, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  const auto after = allocations().upper_bound(address);
  return after != allocations().begin() &&
         address + bytes <= std::prev(after)->first + std::prev(after)->second;
}

}  // namespace

cudaError_t shim::launch(const cudaLaunchConfig_t& shape, const std::function<void()>& thread) {
  gridDim = shape.gridDim;
  blockDim = shape.blockDim;
  if (gridDim.x == 0 || blockDim.x == 0 || blockDim.x > 1024) {
    return cudaErrorInvalidConfiguration;
  }
  ++device.launches;
  // Last block first, since a device promises no order.
  for (blockIdx.x = gridDim.x; blockIdx.x-- > 0;) {
    for (threadIdx.x = 0; threadIdx.x < blockDim.x; ++threadIdx.x) {
      thread();
    }
  }
  return cudaSuccess;
}

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorInsufficientDriver: return "old driver";
    case cudaErrorNoKernelImageForDevice: return "no kernel image";
    default: return "invalid argument";
  }
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (shim::device.driver == cudaSuccess) {
    *count = 1;
  }
  return shim::device.driver;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  // Two multiprocessors of one block each: so few that a modest batch makes threads stride.
  *value = attribute == cudaDevAttrMultiProcessorCount ? 2 : 256;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  if (bytes > shim::device.largest_allocation) {
    return cudaErrorMemoryAllocation;
  }
  ++shim::device.allocations;
  *memory = std::memset(::operator new(bytes, device_alignment), 0xa5, bytes);
  allocations()[reinterpret_cast<std::uintptr_t>(*memory)] = bytes;
  return cudaSuccess;
}

cudaError_t cudaFree(void* memory) {
  allocations().erase(reinterpret_cast<std::uintptr_t>(memory));
  ::operator delete(memory, device_alignment);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  if (bytes == 0) {
    return cudaSuccess;
  }
  if (is_on_device(to, bytes) == (kind == cudaMemcpyDeviceToHost) ||
      is_on_device(from, bytes) == (kind == cudaMemcpyHostToDevice)) {
    return cudaErrorInvalidValue;
  }
  shim::device.bytes_uploaded += kind == cudaMemcpyHostToDevice ? bytes : 0;
  shim::device.bytes_downloaded += kind == cudaMemcpyDeviceToHost ? bytes : 0;
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}
