// Kernels for count_instructions.sh to read. With the job's shape known, what remains of each is
// one packet's sum of two operands: the whole accesses, those by element, and the arithmetic.

#include "kernels/cuda/reduce.cuh"

namespace collsim {

template <class Format>
__device__ void one_sum(DeviceBatch batch, std::size_t elements) {
  batch.op = Operator::sum;
  reduce_packet<Format>(batch, {.operand_count = 2, .elements = elements}, threadIdx.x);
}

extern "C" {
__global__ void fp16(DeviceBatch batch, std::size_t count) { one_sum<Fp16>(batch, count); }
__global__ void bf16(DeviceBatch batch, std::size_t count) { one_sum<Bf16>(batch, count); }
__global__ void fp8_e4m3(DeviceBatch batch, std::size_t count) { one_sum<Fp8E4m3>(batch, count); }
__global__ void fp8_e5m2(DeviceBatch batch, std::size_t count) { one_sum<Fp8E5m2>(batch, count); }
}

}  // namespace collsim
