// Plain C++ over the CUDA runtime, without <<<>>>, so that the tests can run it on a shim.

#include "kernels/cuda/cuda_backend.hpp"

#include <cuda_runtime.h>

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "kernels/batch.hpp"
#include "kernels/cuda/device_memory.hpp"
#include "kernels/cuda/inputs.cuh"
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

struct InputKernels {
  void (*draw)(DeviceDraws) = nullptr;
  void (*tally)(DeviceTallies) = nullptr;

  template <class Format>
  InputKernels operator()(Format /*format*/) const {
    return {draw_inputs<Format>, tally_inputs<Format>};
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
      const DeviceBatch on_device = upload(batch, jobs);
      launch(kernel_for(batch.type), on_device, divide_up(on_device.packets, threads_per_block));
    }
  }

  /// Enough for each launch to outlast its start.
  [[nodiscard]] std::size_t batch_bytes() const override { return std::size_t{2} << 30U; }

  void draw(DataType type, InputLaw law, std::span<const DrawJob> jobs) override {
    constexpr std::size_t longest = 1 << 15;
    const auto width = static_cast<std::size_t>(width_of(type));
    std::vector<DrawJob> pieces;
    for (const DrawJob& job : jobs) {
      check_access(job.place, job.elements * width, memory_.size());
      for (std::size_t done = 0; done < job.elements; done += longest)
        pieces.push_back({job.place + (done * width), job.key, job.first + done,
                          std::min(longest, job.elements - done)});
    }
    if (pieces.empty()) return;
    const auto* const table = upload_tables<DrawJob>(pieces, {});
    launch(visit_format(type, InputKernels{}).draw,
           DeviceDraws{memory_.data(), table, pieces.size(), law}, pieces.size());
  }

  void tally(const Batch& batch) override {
    check_tally(batch, memory_.size());
    if (batch.jobs.empty()) return;
    std::size_t blocks = 1;
    for (const KernelJob& job : batch.jobs)
      blocks = std::max(blocks, divide_up(job.elements, threads_per_block));
    const KernelJob* const table = upload_tables(batch.jobs, batch.operands);
    const DeviceTallies tallies{
        memory_.data(),    table,  reinterpret_cast<const std::size_t*>(table + batch.jobs.size()),
        batch.jobs.size(), blocks, batch.op};
    launch(visit_format(batch.type, InputKernels{}).tally, tallies, blocks * batch.jobs.size());
  }

 private:
  /// The operands follow the jobs.
  template <class Job>
  const Job* upload_tables(std::span<const Job> jobs, std::span<const std::size_t> operands) {
    tables_.reserve(std::bit_ceil(jobs.size_bytes() + operands.size_bytes()));
    tables_.write(0, std::as_bytes(jobs));
    if (!operands.empty()) tables_.write(jobs.size_bytes(), std::as_bytes(operands));
    return reinterpret_cast<const Job*>(tables_.data());
  }

  DeviceBatch upload(const Batch& batch, std::span<const DeviceJob> jobs) {
    const DeviceJob* const table = upload_tables(jobs, batch.operands);
    return {.memory = memory_.data(),
            .jobs = table,
            .operands = reinterpret_cast<const std::size_t*>(table + jobs.size()),
            .job_count = jobs.size(),
            .packets = jobs.back().end_packet,
            .op = batch.op,
            .divisor = divisor_of(batch)};
  }

  template <class Work>
  void launch(void (*kernel)(Work), const Work& batch, std::size_t useful_blocks) const {
    int resident = 0;
    check_cuda(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads_per_block, 0),
        "size a launch");
    const std::size_t blocks = std::min(useful_blocks, most_waves * multiprocessors_ * resident);
    cudaLaunchConfig_t shape{};
    shape.gridDim = dim3{static_cast<unsigned>(blocks)};
    shape.blockDim = dim3{threads_per_block};
    check_cuda(cudaLaunchKernelEx(&shape, kernel, batch), "launch a kernel");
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
