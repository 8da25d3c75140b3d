#pragma once

// Widens and narrows two elements at once, by the GPU's own instructions where it has them.
// They give the bits of formats.hpp, whose integer arithmetic cannot keep up with a GPU's memory.

#include <cuda_runtime.h>
#ifdef CUDART_VERSION  // the tests' shim has no conversions
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#endif

#include <cstdint>

#include "kernels/formats.hpp"

namespace collsim {

template <class T>
struct Pair {
  T x;
  T y;
};

/// `Stored` is two elements as memory holds them, and `Values` has theirs as `x` and `y`.
template <class Format>
struct Conversions {
  using Stored = Pair<typename Format::Stored>;
  using Values = Pair<typename Format::Value>;

  __device__ static Values widen(Stored pair) {
    return {Format::widen(pair.x), Format::widen(pair.y)};
  }
  __device__ static Stored narrow(Values pair) {
    return {Format::narrow(pair.x), Format::narrow(pair.y)};
  }
};

#ifdef CUDART_VERSION

template <>
struct Conversions<Fp16> {
  using Stored = __half2_raw;
  using Values = float2;

  __device__ static Values widen(Stored pair) { return __half22float2(pair); }
  __device__ static Stored narrow(Values pair) { return __float22half2_rn(pair); }
};

template <>
struct Conversions<Bf16> {
  using Stored = __nv_bfloat162_raw;
  using Values = float2;

  __device__ static Values widen(Stored pair) { return {Bf16::widen(pair.x), Bf16::widen(pair.y)}; }
  __device__ static Stored narrow(Values pair) { return __float22bfloat162_rn(pair); }
};

// Before sm_89 CUDA only emulates these, so formats.hpp serves there.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 890

template <__nv_fp8_interpretation_t kind>
struct Fp8Conversions {
  using Stored = __nv_fp8x2_storage_t;
  using Values = float2;

  __device__ static Values widen(Stored pair) {
    return __half22float2(__nv_cvt_fp8x2_to_halfraw2(pair, kind));
  }
  __device__ static Stored narrow(Values pair) {
    return __nv_cvt_float2_to_fp8x2(pair, __NV_SATFINITE, kind);
  }
};

template <>
struct Conversions<Fp8E4m3> : Fp8Conversions<__NV_E4M3> {};
template <>
struct Conversions<Fp8E5m2> : Fp8Conversions<__NV_E5M2> {};

#endif
#endif

}  // namespace collsim
