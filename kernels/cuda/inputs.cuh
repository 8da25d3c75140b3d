#pragma once

// The kernels that make a check's inputs and its reference. A block takes one short job at a time.

#include <cuda_runtime.h>

#include "kernels/inputs.hpp"

namespace collsim {

/// The pointers are to device memory.
struct DeviceDraws {
  std::byte* memory = nullptr;
  const DrawJob* jobs = nullptr;
  std::size_t job_count = 0;
  InputLaw law;
};

struct DeviceTallies {
  std::byte* memory = nullptr;
  const KernelJob* jobs = nullptr;
  const std::size_t* operands = nullptr;
  std::size_t job_count = 0;
  std::size_t blocks_a_job = 1;
  Operator op = Operator::sum;
};

__device__ inline double drawn_by(InputLaw law, std::uint64_t key, std::uint64_t index) {
  using Kind = InputLaw::Kind;
  switch (law.kind) {
    case Kind::uniform: return drawn_value<Kind::uniform>(law, key, index);
    case Kind::normal: return drawn_value<Kind::normal>(law, key, index);
    case Kind::whole: return drawn_value<Kind::whole>(law, key, index);
    default: return drawn_value<Kind::sequential>(law, key, index);
  }
}

template <class Format>
__global__ void draw_inputs(DeviceDraws draws) {
  for (std::size_t number = blockIdx.x; number < draws.job_count; number += gridDim.x) {
    const DrawJob job = draws.jobs[number];
    auto* const elements = reinterpret_cast<typename Format::Stored*>(draws.memory + job.place);
    for (std::size_t at = threadIdx.x; at < job.elements; at += blockDim.x)
      elements[at] = stored_as<Format>(drawn_by(draws.law, job.key, job.first + at));
  }
}

template <class Format, class Number>
__device__ Number tally_of(const DeviceTallies& tallies, const KernelJob& job, std::size_t at) {
  Number total = 0;
  for (std::uint32_t operand = 0; operand < job.operand_count; ++operand) {
    const auto* elements = reinterpret_cast<const typename Format::Stored*>(
        tallies.memory + tallies.operands[job.first_operand + operand]);
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number
    const auto value = static_cast<Number>(Format::widen(elements[at]));
    total = operand == 0 ? value : combined_plainly(tallies.op, total, value);
  }
  return total;
}

template <class Format>
__global__ void tally_inputs(DeviceTallies tallies) {
  for (std::size_t part = blockIdx.x; part < tallies.job_count * tallies.blocks_a_job;
       part += gridDim.x) {
    const KernelJob job = tallies.jobs[part / tallies.blocks_a_job];
    auto* const reals = reinterpret_cast<double*>(tallies.memory + job.result);
    for (std::size_t at = (part % tallies.blocks_a_job * blockDim.x) + threadIdx.x;
         at < job.elements; at += tallies.blocks_a_job * blockDim.x) {
      reals[at] = tally_of<Format, double>(tallies, job, at);
      if constexpr (std::is_integral_v<typename Format::Value>)
        reinterpret_cast<WideInteger<Format>*>(reals + job.elements)[at] =
            tally_of<Format, WideInteger<Format>>(tallies, job, at);
    }
  }
}

}  // namespace collsim
