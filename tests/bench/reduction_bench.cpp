// Sums of two 256 MiB arrays through the CPU backend, beside a bare `x += y` loop on floats.
// Both read two arrays and write one, so the ratio of their times is that of their bytes a second.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <span>
#include <stdexcept>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/cpu/instruction_set.hpp"

namespace collsim {
namespace {

constexpr std::size_t array_bytes = std::size_t{256} << 20;
constexpr int rounds = 9;
constexpr double target = 0.9;

/// With a fixed length, this vectorises at -O2.
void stream_add(float* __restrict x, const float* __restrict y) {
  constexpr std::size_t count = array_bytes / sizeof(float);
#ifndef __clang__
#pragma GCC ivdep
#endif
  for (std::size_t i = 0; i < count; ++i) {
    x[i] += y[i];
  }
}

template <class Work>
double gigabytes_per_second(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
  return 3.0 * array_bytes / took.count();
}

void fill_with_ones(Backend& backend, DataType type) {
  const std::vector<double> ones(std::size_t{1} << 16, 1);
  std::vector<std::byte> block(ones.size() * width_of(type));
  encode(type, ones.data(), ones.size(), block.data());
  for (std::size_t place = 0; place < 2 * array_bytes; place += block.size()) {
    backend.write(place, block);
  }
}

double last_of_result(Backend& backend, DataType type) {
  std::vector<std::byte> element(width_of(type));
  backend.read(array_bytes - element.size(), element);
  double value = 0;
  decode(type, element.data(), 1, &value);
  return value;
}

/// Prints the best rate of each side, and says whether the backend's meets the target.
bool compare(const char* name, DataType type) {
  const auto backend = make_backend(BackendChoice::cpu);
  backend->reserve(2 * array_bytes);
  fill_with_ones(*backend, type);
  const std::array<std::size_t, 2> operands{0, array_bytes};
  const KernelJob job{.operand_count = 2, .elements = array_bytes / width_of(type)};
  const Batch batch{.type = type, .jobs = {&job, 1}, .operands = operands};

  // Aligned to a cache line, as the backend's memory is.
  struct alignas(64) Arrays {
    std::array<float, array_bytes / sizeof(float)> x, y;
  };
  const auto arrays = std::make_unique<Arrays>();
  arrays->x.fill(1);
  arrays->y.fill(1);
  const auto bare_loop = compiled_for<stream_add>(best_instruction_set());

  double bare = 0;
  double ours = 0;
  for (int i = 0; i < rounds; ++i) {
    bare = std::max(bare,
                    gigabytes_per_second([&] { bare_loop(arrays->x.data(), arrays->y.data()); }));
    ours = std::max(ours, gigabytes_per_second([&] { backend->run(batch); }));
  }
  if (arrays->x.back() != 1 + rounds || last_of_result(*backend, type) != 1 + rounds) {
    throw std::logic_error("a sum is wrong");
  }
  std::printf("%s sum: %.1f GB/s, bare loop %.1f GB/s, ratio %.2f (target %.2f)\n", name, ours,
              bare, ours / bare, target);
  return ours >= target * bare;
}

}  // namespace
}  // namespace collsim

int main() try {
  const bool fp32 = collsim::compare("fp32", collsim::DataType::fp32);
  const bool bf16 = collsim::compare("bf16", collsim::DataType::bf16);
  return fp32 && bf16 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 2;
}
