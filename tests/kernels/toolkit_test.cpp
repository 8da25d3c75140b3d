// What needs the CUDA Toolkit, but no device.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <gtest/gtest.h>

#include <fstream>

#include "kernels/cuda/conversions.cuh"
#include "tests/kernels/rounding_cases.hpp"

namespace collsim {
namespace {

TEST(Toolkit, RoundsAsWeDo) {
  const auto fp16 = [](double value) { return __half_raw(__double2half(value)).x; };
  const auto bf16 = [](double value) { return __nv_bfloat16_raw(__double2bfloat16(value)).x; };
  const auto fp8 = [](__nv_fp8_interpretation_t kind) {
    return [kind](double value) { return __nv_cvt_double_to_fp8(value, __NV_SATFINITE, kind); };
  };
  EXPECT_EQ(misrounding(DataType::fp16, fp16), std::nullopt);
  EXPECT_EQ(misrounding(DataType::bf16, bf16), std::nullopt);
  EXPECT_EQ(misrounding(DataType::fp8_e4m3, fp8(__NV_E4M3)), std::nullopt);
  EXPECT_EQ(misrounding(DataType::fp8_e5m2, fp8(__NV_E5M2)), std::nullopt);
}

/// Converts every code beside its complement, and narrows values that need rounding or overflow.
template <class Format>
void expect_conversions_as_defined() {
  using Stored = typename Format::Stored;
  using Packed = typename Conversions<Format>::Stored;
  const auto alike = [](float a, float b) {
    return same_bits<int>(a) == same_bits<int>(b) || (!is_number(a) && !is_number(b));
  };
  const auto rounded = [](float value) { return Format::widen(Format::narrow(value)); };
  for (unsigned code = 0; code < 1U << (8 * sizeof(Stored)); ++code) {
    const Pair<Stored> pair{Stored(code), Stored(~code)};
    const float2 wide = Conversions<Format>::widen(same_bits<Packed>(pair));
    ASSERT_TRUE(alike(wide.x, Format::widen(pair.x))) << code;
    ASSERT_TRUE(alike(wide.y, Format::widen(pair.y))) << code;

    const float2 values{wide.x * 1.5F, wide.y / 3};
    const auto narrow = same_bits<Pair<Stored>>(Conversions<Format>::narrow(values));
    ASSERT_TRUE(alike(Format::widen(narrow.x), rounded(values.x))) << code;
    ASSERT_TRUE(alike(Format::widen(narrow.y), rounded(values.y))) << code;
  }
}

/// On the host, the Toolkit emulates the GPU's instructions.
TEST(Toolkit, ConvertsPairsAsTheFormatsDo) {
  expect_conversions_as_defined<Fp16>();
  expect_conversions_as_defined<Bf16>();
  expect_conversions_as_defined<Fp8E4m3>();
  expect_conversions_as_defined<Fp8E5m2>();
}

/// The text of each kernel in the library that ships.
std::vector<std::string> kernels_in_ptx() {
  std::ifstream library(COLLSIM_KERNELS_LIBRARY, std::ios::binary);
  std::vector<std::string> kernels;
  bool inside = false;
  for (std::string line; std::getline(library, line);) {
    if (line.find(".entry ") != std::string::npos) {
      kernels.emplace_back();
      inside = true;
    }
    inside = inside && line.find('\0') == std::string::npos;
    if (inside) {
      kernels.back() += line + '\n';
    }
  }
  return kernels;
}

bool has_128_bit(const std::string& kernel, const std::string& access) {
  for (const char* shape : {"v4.u32", "v4.b32", "v4.f32", "v2.u64", "v2.b64", "v2.f64"}) {
    if (kernel.find(access + ".global." + shape) != std::string::npos) {
      return true;
    }
  }
  return false;
}

TEST(Toolkit, EveryReductionMoves128BitsAndNeverFusesOrFlushes) {
  std::vector<std::string> kernels = kernels_in_ptx();
  std::erase_if(kernels, [](const std::string& kernel) {
    return kernel.find("reduce_batch") > kernel.find('\n');
  });
  ASSERT_EQ(kernels.size(), every_type.size());
  for (const std::string& kernel : kernels) {
    SCOPED_TRACE(kernel.substr(0, kernel.find('\n')));
    EXPECT_TRUE(has_128_bit(kernel, "ld"));
    EXPECT_TRUE(has_128_bit(kernel, "st"));
    for (const char* unwanted : {"fma.", ".ftz"}) {
      EXPECT_EQ(kernel.find(unwanted), std::string::npos) << unwanted;
    }
  }
}

}  // namespace
}  // namespace collsim
