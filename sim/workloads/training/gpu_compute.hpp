#pragma once

#include <algorithm>
#include <cmath>

#include "topologies/units.hpp"

namespace collsim {

/// `batch` products of an m × k and a k × n matrix.
struct Product {
  double m = 0;
  double n = 0;
  double k = 0;
  double batch = 1;

  [[nodiscard]] double flops() const { return 2 * m * n * k * batch; }
  [[nodiscard]] double elements() const { return (m * k + k * n + m * n) * batch; }
};

/// A roofline (Williams, Waterman and Patterson, 2009). A kernel takes
///
///   launch + max(flops / (peak × matrix_efficiency × shape), bytes / (bandwidth × its efficiency))
struct GpuCompute {
  double peak_flops_per_s = 0;       // dense, in the type that multiplies the weights
  double attention_flops_per_s = 0;  // attention stays in 16 bits where the weights are in 8
  int multiprocessors = 1;
  Bytes memory;
  Bytes context;       // of it, what the driver and the libraries take before any tensor
  Bytes communicator;  // and what NCCL takes for each group
  Bandwidth memory_bandwidth;
  double matrix_efficiency = 1;     // of the peak, for large matrices
  double attention_efficiency = 1;  // of fused attention, against large matrices
  double portable_attention_efficiency = 1;
  double weights_efficiency = 1;  // of products in the weights' type, against those in 16 bits
  double memory_efficiency = 1;
  double variation = 0;  // the standard deviation of GPUs' times, over their mean
  Duration launch{};

  /// A step waits for its slowest GPU. The greatest of n normal draws is about sqrt(2 ln n).
  [[nodiscard]] double slowest_of(std::int64_t gpus) const {
    return 1 + variation * std::sqrt(2 * std::log(gpus));
  }

  /// A product is computed in tiles of 256 × 128, one on each multiprocessor at a time, and the
  /// last wave is half empty on average (NVIDIA, Matrix Multiplication Background User's Guide).
  [[nodiscard]] double shape_efficiency(const Product& product) const {
    const double tiles = product.batch * std::max(product.m * product.n / (256 * 128), 1.0);
    return tiles / (tiles + multiprocessors / 2.0);
  }

  [[nodiscard]] Seconds kernel(double flops, double flops_per_s, double bytes) const {
    return launch +
           Seconds{std::max(flops / (flops_per_s * matrix_efficiency),
                            bytes / (memory_bandwidth.bytes_per_second * memory_efficiency))};
  }

  [[nodiscard]] Seconds multiply(const Product& product, double flops_per_s, int width) const {
    return kernel(product.flops(), flops_per_s * shape_efficiency(product),
                  product.elements() * width);
  }

  [[nodiscard]] Seconds stream(double bytes) const { return kernel(0, peak_flops_per_s, bytes); }
};

}  // namespace collsim
