// Plain C++ over the CUDA runtime, without <<<>>>, so that the tests can run it on a shim.

#include "kernels/cuda/cuda_backend.hpp"

#include <cuda_runtime.h>

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "kernels/batch.hpp"
#include "kernels/cuda/device_memory.hpp"
#include "kernels/cuda/reduce.cuh"

namespace collsim {
namespace {

using Kernel = void (*)(DeviceBatch);

struct KernelOfFormat {
  template <class Format>
  Kernel operator()(Format /*format*/) const {
    return reduce_batch<Format>;
  }
};

Kernel kernel_for(DataType type) { return visit_format(type, KernelOfFormat{}); }

std::size_t divide_up(std::size_t count, std::size_t group) { return (count + group - 1) / group; }

/// Numbers the packets of the jobs that have any.
std::vector<DeviceJob> cut_into_packets(const Batch& batch) {
  const auto width = static_cast<std::size_t>(width_of(batch.type));
  std::vector<DeviceJob> jobs;
  jobs.reserve(batch.jobs.size());
  std::size_t end = 0;
  for (const KernelJob& job : batch.jobs) {
    if (job.elements > 0) {
      const std::size_t first = end;
      end += divide_up((job.result % packet_bytes) + (job.elements * width), packet_bytes);
      jobs.push_back({.job = job, .first_packet = first, .end_packet = end});
    }
  }
  return jobs;
}

/// Everything goes to the default stream, so a copy waits for the launch before it.
class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(std::size_t multiprocessors) : multiprocessors_(multiprocessors) {}

  [[nodiscard]] std::string_view name() const override { return "cuda"; }

  void reserve(std::size_t bytes) override { memory_.reserve(bytes); }

  void write(std::size_t place, std::span<const std::byte> bytes) override {
    check_access(place, bytes.size(), memory_.size());
    memory_.write(place, bytes);
  }

  void read(std::size_t place, std::span<std::byte> bytes) override {
    check_access(place, bytes.size(), memory_.size());
    memory_.read(place, bytes);
  }

  void run(const Batch& batch) override {
    check_batch(batch, memory_.size());
    const std::vector<DeviceJob> jobs = cut_into_packets(batch);
    if (!jobs.empty()) {
      launch(kernel_for(batch.type), upload(batch, jobs));
    }
  }

 private:
  DeviceBatch upload(const Batch& batch, std::span<const DeviceJob> jobs) {
    tables_.reserve(std::bit_ceil(jobs.size_bytes() + batch.operands.size_bytes()));
    tables_.write(0, std::as_bytes(jobs));
    tables_.write(jobs.size_bytes(), std::as_bytes(batch.operands));
    return {.memory = memory_.data(),
            .jobs = reinterpret_cast<const DeviceJob*>(tables_.data()),
            .operands = reinterpret_cast<const std::size_t*>(tables_.data() + jobs.size_bytes()),
            .job_count = jobs.size(),
            .packets = jobs.back().end_packet,
            .op = batch.op,
            .divisor = divisor_of(batch)};
  }

  void launch(Kernel kernel, const DeviceBatch& batch) const {
    int resident = 0;
    check_cuda(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads_per_block, 0),
        "size a launch");
    const std::size_t blocks = std::min(divide_up(batch.packets, threads_per_block),
                                        most_waves * multiprocessors_ * resident);
    cudaLaunchConfig_t shape{};
    shape.gridDim = dim3{static_cast<unsigned>(blocks)};
    shape.blockDim = dim3{threads_per_block};
    check_cuda(cudaLaunchKernelEx(&shape, kernel, batch), "launch a reduction");
  }

  std::size_t multiprocessors_;
  DeviceMemory memory_;
  DeviceMemory tables_;  // the running batch's jobs, then its operands
};

void require_device(cudaError_t status, const std::string& problem) {
  if (status != cudaSuccess) {
    throw BackendUnavailable(problem + " (" + cudaGetErrorString(status) + ")");
  }
}

}  // namespace

std::unique_ptr<Backend> make_cuda_backend() {
  int devices = 0;
  require_device(cudaGetDeviceCount(&devices), "no CUDA device or driver was found");
  cudaFuncAttributes attributes{};
  require_device(cudaFuncGetAttributes(&attributes, kernel_for(DataType::fp32)),
                 "the CUDA device cannot run this build's kernels");
  int multiprocessors = 0;
  check_cuda(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0),
             "describe the device");
  return std::make_unique<CudaBackend>(multiprocessors);
}

}  // namespace collsim
