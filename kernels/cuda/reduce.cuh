#pragma once

// The kernel that runs a whole batch. Each job is cut into packets, the aligned 16 bytes of its
// result. Packets are numbered through the batch, and a thread takes every n-th, so one huge job
// and thousands of tiny ones fill the device alike. Threads share nothing.

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "kernels/arithmetic.hpp"
#include "kernels/cuda/conversions.cuh"

namespace collsim {

inline constexpr std::size_t packet_bytes = sizeof(uint4);
inline constexpr unsigned threads_per_block = 256;

/// A job that has the packets from `first_packet` up to `end_packet`.
struct DeviceJob {
  KernelJob job;
  std::size_t first_packet = 0;
  std::size_t end_packet = 0;
};

/// The pointers are to device memory, and `memory` is aligned to a packet.
struct DeviceBatch {
  std::byte* memory = nullptr;
  const DeviceJob* jobs = nullptr;
  const std::size_t* operands = nullptr;
  std::size_t job_count = 0;
  std::size_t packets = 0;
  Operator op = Operator::sum;
  Divisor divisor;
};

/// One packet's elements, as an array that stays in registers.
template <class T, int count>
struct Lanes {
  T at[count];  // NOLINT(modernize-avoid-c-arrays): device code cannot index a std::array
};

/// The part of a job that one packet holds: `count` elements, `offset` bytes into each operand.
template <class Stored>
class Packet {
 public:
  __device__ Packet(std::byte* memory, const KernelJob& job, std::size_t index) {
    const std::size_t lead = job.result % packet_bytes;
    const std::size_t begin = index == 0 ? 0 : (index * packet_bytes) - lead;
    const std::size_t boundary = ((index + 1) * packet_bytes) - lead;
    const std::size_t bytes = job.elements * sizeof(Stored);
    base_ = memory + begin;
    count_ = static_cast<int>(((boundary < bytes ? boundary : bytes) - begin) / sizeof(Stored));
  }

  [[nodiscard]] __device__ uint4 load(std::size_t place) const {
    const std::byte* const from = base_ + place;
    if (is_whole_at(from)) {
      return *reinterpret_cast<const uint4*>(from);
    }
    Elements elements{};
    for (int lane = 0; lane < lanes; ++lane) {
      if (lane < count_) {
        elements.at[lane] = reinterpret_cast<const Stored*>(from)[lane];
      }
    }
    return same_bits<uint4>(elements);
  }

  __device__ void store(std::size_t place, uint4 bits) const {
    std::byte* const to = base_ + place;
    if (is_whole_at(to)) {
      *reinterpret_cast<uint4*>(to) = bits;
      return;
    }
    const auto elements = same_bits<Elements>(bits);
    for (int lane = 0; lane < lanes; ++lane) {
      if (lane < count_) {
        reinterpret_cast<Stored*>(to)[lane] = elements.at[lane];
      }
    }
  }

 private:
  static constexpr int lanes = packet_bytes / sizeof(Stored);
  using Elements = Lanes<Stored, lanes>;

  /// False for a job's head and tail, and for an operand aligned differently from the result.
  __device__ bool is_whole_at(const std::byte* address) const {
    return count_ == lanes && reinterpret_cast<std::uintptr_t>(address) % packet_bytes == 0;
  }

  std::byte* base_;
  int count_;
};

/// The running result of one packet.
template <class Format>
class Partial {
 public:
  __device__ explicit Partial(uint4 first) : values_(widen(first)) {}

  __device__ void combine_with(uint4 bits, Operator op) {
    const Values operand = widen(bits);
    switch (op) {
      case Operator::sum: combine_lanes<Operator::sum>(operand); break;
      case Operator::prod: combine_lanes<Operator::prod>(operand); break;
      case Operator::min: combine_lanes<Operator::min>(operand); break;
      case Operator::max: combine_lanes<Operator::max>(operand); break;
    }
  }

  __device__ void scale_by(Scaling scaling, Divisor divisor) {
    switch (scaling) {
      case Scaling::none: break;
      case Scaling::divide: scale_lanes<Scaling::divide>(divisor); break;
      case Scaling::reciprocal: scale_lanes<Scaling::reciprocal>(divisor); break;
    }
  }

  __device__ void round() { values_ = widen(rounded()); }

  [[nodiscard]] __device__ uint4 rounded() const {
    const auto values = same_bits<ValuePairs>(values_);
    StoredPairs stored;
    for (int pair = 0; pair < lanes / 2; ++pair) {
      stored.at[pair] = Conversions<Format>::narrow(values.at[pair]);
    }
    return same_bits<uint4>(stored);
  }

 private:
  static constexpr int lanes = packet_bytes / sizeof(typename Format::Stored);
  using Values = Lanes<typename Format::Value, lanes>;
  using ValuePairs = Lanes<typename Conversions<Format>::Values, lanes / 2>;
  using StoredPairs = Lanes<typename Conversions<Format>::Stored, lanes / 2>;

  __device__ static Values widen(uint4 bits) {
    const auto stored = same_bits<StoredPairs>(bits);
    ValuePairs values;
    for (int pair = 0; pair < lanes / 2; ++pair) {
      values.at[pair] = Conversions<Format>::widen(stored.at[pair]);
    }
    return same_bits<Values>(values);
  }

  template <Operator op>
  __device__ void combine_lanes(const Values& operand) {
    for (int lane = 0; lane < lanes; ++lane) {
      values_.at[lane] = combine<op>(values_.at[lane], operand.at[lane]);
    }
  }

  template <Scaling scaling>
  __device__ void scale_lanes(Divisor divisor) {
    for (int lane = 0; lane < lanes; ++lane) {
      values_.at[lane] = scale<scaling>(values_.at[lane], divisor);
    }
  }

  Values values_;
};

template <class Format>
__device__ void reduce_packet(const DeviceBatch& batch, const KernelJob& job, std::size_t index) {
  const Packet<typename Format::Stored> packet(batch.memory, job, index);
  const std::size_t* const operands = batch.operands + job.first_operand;
  uint4 bits = packet.load(operands[0]);
  if (!is_copy(job)) {
    // Each operand is asked for a step ahead of its use, so that two loads are in flight.
    const auto fetch = [&](std::uint32_t i) {
      return i < job.operand_count ? packet.load(operands[i]) : uint4{};
    };
    uint4 next = fetch(1);
    Partial<Format> partial(bits);
    for (std::uint32_t i = 1; i < job.operand_count; ++i) {
      const uint4 operand = next;
      next = fetch(i + 1);
      partial.combine_with(operand, batch.op);
      const bool rounds_below = i + 1 == job.operand_count && job.scaling == Scaling::none;
      if (job.accumulator == Accumulator::element && !rounds_below) {
        partial.round();
      }
    }
    partial.scale_by(job.scaling, batch.divisor);
    bits = partial.rounded();
  }
  packet.store(job.result, bits);
}

__device__ inline DeviceJob job_holding(const DeviceBatch& batch, std::size_t packet) {
  std::size_t low = 0;
  std::size_t high = batch.job_count - 1;
  while (low < high) {
    const std::size_t middle = (low + high) / 2;
    if (packet < batch.jobs[middle].end_packet) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return batch.jobs[low];
}

template <class Format>
__global__ void __launch_bounds__(threads_per_block) reduce_batch(DeviceBatch batch) {
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
  DeviceJob current;
  for (std::size_t packet = (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x;
       packet < batch.packets; packet += threads) {
    if (packet >= current.end_packet) {
      current = job_holding(batch, packet);
    }
    reduce_packet<Format>(batch, current.job, packet - current.first_packet);
  }
}

}  // namespace collsim
