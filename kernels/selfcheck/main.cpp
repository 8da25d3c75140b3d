// Holds the CUDA backend to the CPU's bits, then measures it against a device-to-device copy.
// docs/kernels.md has the one nvcc command that builds it.

#include <cuda_runtime.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <exception>
#include <string>

#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/device_memory.hpp"
#include "kernels/selfcheck/trial.hpp"

namespace collsim {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t most_mebibytes = std::size_t{1} << 20;
constexpr std::uint64_t seeds = 3;
constexpr std::size_t repeats = 11;

/// An array with more packets than a launch has threads, so that threads take several.
std::size_t striding_bytes() {
  const auto attribute = [](cudaDeviceAttr which) {
    int value = 0;
    check_cuda(cudaDeviceGetAttribute(&value, which, 0), "describe the device");
    return static_cast<std::size_t>(value);
  };
  const std::size_t wave =
      attribute(cudaDevAttrMultiProcessorCount) * attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  return (most_waves + 1) * wave * sizeof(uint4);
}

bool agrees(const NamedType& named, Backend& cuda, Backend& cpu) {
  bool all_alike = true;
  const auto compare = [&](const KernelTrial& trial, const std::string& title) {
    if (const auto difference =
            first_difference(trial.type, run_trial(trial, cpu), run_trial(trial, cuda))) {
      std::printf("%s FAILED, operator %d, %s: %s\n", std::string(named.name).c_str(),
                  static_cast<int>(trial.op), title.c_str(), difference->c_str());
      all_alike = false;
    }
  };
  for (const Operator op : every_operator) {
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
      compare(random_trial(named.type, op, seed), "seed " + std::to_string(seed));
    }
    compare(edge_trial(named.type, op), "edge values");
  }
  compare(long_trial(named.type, striding_bytes(), 2), "long jobs");
  return all_alike;
}

/// The median rate, in GB/s, at which `work` reads and writes its `traffic` bytes.
template <class Work>
double median_rate(std::size_t traffic, const Work& work) {
  std::array<double, repeats> rates{};
  for (double& rate : rates) {
    const auto start = std::chrono::steady_clock::now();
    work();
    check_cuda(cudaDeviceSynchronize(), "finish its work");
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
    rate = static_cast<double>(traffic) / took.count();
  }
  std::ranges::sort(rates);
  return rates[repeats / 2];
}

double copy_rate(std::size_t bytes) {
  DeviceMemory memory;
  memory.reserve(3 * bytes);
  memory.write(0, long_trial(DataType::fp32, bytes, 1).memory);
  return median_rate(2 * bytes, [&] {
    check_cuda(cudaMemcpy(memory.data() + bytes, memory.data(), bytes, cudaMemcpyDeviceToDevice),
               "copy on the device");
  });
}

double sum_rate(DataType type, std::size_t bytes, Backend& cuda) {
  const KernelTrial trial = long_trial(type, bytes, 1);
  cuda.reserve(trial.memory.size());
  cuda.write(0, trial.memory);
  return median_rate(
      3 * bytes, [&] { cuda.run({.type = type, .jobs = trial.jobs, .operands = trial.operands}); });
}

bool self_check(std::size_t bytes) {
  const auto cuda = make_backend(BackendChoice::cuda);
  const auto cpu = make_backend(BackendChoice::cpu);
  const auto passed = std::ranges::count_if(
      every_type, [&](const NamedType& named) { return agrees(named, *cuda, *cpu); });
  std::printf("%td of %zu types give the CPU's bits\n", passed, every_type.size());

  const double copy = copy_rate(bytes);
  std::printf("%-14s %8.1f GB/s\n", "device copy", copy);
  for (const NamedType& named : every_type) {
    const double sum = sum_rate(named.type, bytes, *cuda);
    std::printf("%-10s sum %8.1f GB/s, %3.0f%% of the copy\n", std::string(named.name).c_str(), sum,
                100 * sum / copy);
  }
  return passed == std::ssize(every_type);
}

std::size_t parse_bytes(const std::string& text) {
  std::size_t mebibytes = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, mebibytes).ptr != end || mebibytes == 0 ||
      mebibytes > most_mebibytes) {
    throw std::invalid_argument("'" + text + "' is not an array size in MiB, 1 to " +
                                std::to_string(most_mebibytes));
  }
  return mebibytes * mebibyte;
}

}  // namespace
}  // namespace collsim

int main(int argc, char** argv) try {
  if (argc > 2) {
    throw std::invalid_argument("the only argument is the array size in MiB");
  }
  return collsim::self_check(collsim::parse_bytes(argc == 2 ? argv[1] : "512")) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 2;
}
