#include "kernels/element.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cstring>

#include "kernels/cpu/loops.hpp"
#include "tests/kernels/rounding_cases.hpp"

namespace collsim {
namespace {

constexpr std::array narrow_types{DataType::fp16, DataType::bf16, DataType::fp8_e4m3,
                                  DataType::fp8_e5m2};

std::vector<InstructionSet> instruction_sets_here() {
  std::vector<InstructionSet> sets;
  for (int set = 0; set <= static_cast<int>(best_instruction_set()); ++set) {
    sets.push_back(static_cast<InstructionSet>(set));
  }
  return sets;
}

double through(DataType type, double value) {
  std::array<std::byte, 8> element{};
  encode(type, &value, 1, element.data());
  decode(type, element.data(), 1, &value);
  return value;
}

template <class T>
double decoded(DataType type, T element) {
  double value = 0;
  decode(type, reinterpret_cast<const std::byte*>(&element), 1, &value);
  return value;
}

TEST(Element, TraitsFollowFromTheName) {
  for (const auto& [type, name] : every_type) {
    const std::string bits(name.substr(name.find_first_of("123456789")));
    EXPECT_EQ(8 * width_of(type), std::stoi(bits)) << name;
    EXPECT_EQ(is_integer(type), name.find("int") != std::string_view::npos) << name;
    EXPECT_EQ(is_signed(type), !name.starts_with('u')) << name;
  }
}

TEST(Element, DecodesEveryNarrowCodeOnEveryInstructionSet) {
  for (const DataType type : narrow_types) {
    const auto width = static_cast<std::size_t>(width_of(type));
    std::vector<double> expected(std::size_t{1} << (8 * width));
    std::vector<std::byte> codes(expected.size() * width);
    for (std::uint64_t code = 0; code < expected.size(); ++code) {
      std::memcpy(&codes[code * width], &code, width);
      expected[code] = oracle::value_of(type, code);
    }
    for (const InstructionSet set : instruction_sets_here()) {
      std::vector<double> actual(expected.size());
      loops_for(set, type).decode(actual.data(), codes.data(), actual.size(), {});
      EXPECT_EQ(first_difference(DataType::fp64, std::as_bytes(std::span(expected)),
                                 std::as_bytes(std::span(actual))),
                std::nullopt);
    }
  }
}

TEST(Element, RoundsAroundEveryTieAsTheOracleDoes) {
  for (const DataType type : narrow_types) {
    EXPECT_EQ(misrounding(type, [&](double value) { return oracle::code_of(type, value); }),
              std::nullopt);
  }
}

TEST(Element, EncodesAlikeOnEveryInstructionSet) {
  for (const DataType type : narrow_types) {
    const std::vector<double> cases = rounding_cases(type);
    std::vector<std::byte> best(cases.size() * width_of(type));
    encode(type, cases.data(), cases.size(), best.data());
    for (const InstructionSet set : instruction_sets_here()) {
      std::vector<std::byte> actual(best.size());
      loops_for(set, type).encode(actual.data(), cases.data(), cases.size(), {});
      EXPECT_EQ(first_difference(type, best, actual), std::nullopt);
    }
  }
}

#if defined(__x86_64__) && defined(__FLT16_MAX__)
TEST(Element, RoundsFp16AsTheCompilerDoes) {
  __extension__ using Half = _Float16;
  const auto reference = [](double value) {
    return std::bit_cast<std::uint16_t>(static_cast<Half>(value));
  };
  EXPECT_EQ(misrounding(DataType::fp16, reference), std::nullopt);
}
#endif

TEST(Element, OnlyFp8Saturates) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(through(DataType::fp8_e4m3, 1000), 448);
  EXPECT_EQ(through(DataType::fp8_e5m2, -infinity), -57344);
  EXPECT_EQ(through(DataType::fp16, 65519), 65504);
  EXPECT_EQ(through(DataType::fp16, 65520), infinity);
  EXPECT_EQ(through(DataType::bf16, 1e39), infinity);
}

TEST(Element, WideFloatsRoundAsTheLanguageDoes) {
  EXPECT_EQ(through(DataType::fp32, 0.1), double{0.1F});
  EXPECT_EQ(through(DataType::fp64, 0.1), 0.1);
}

TEST(Element, DecodesIntegersButDoesNotEncodeThem) {
  const std::uint64_t ones = ~std::uint64_t{0};
  EXPECT_EQ(decoded(DataType::int8, ones), -1);
  EXPECT_EQ(decoded(DataType::uint8, ones), 255);
  EXPECT_EQ(decoded(DataType::int32, ones), -1);
  EXPECT_EQ(decoded(DataType::uint32, ones), 0x1p32 - 1);
  EXPECT_EQ(decoded(DataType::int64, ones), -1);
  EXPECT_EQ(decoded(DataType::uint64, ones), 0x1p64);
  EXPECT_THROW(through(DataType::int32, 1), std::invalid_argument);
}

TEST(FirstDifference, TellsZerosApartButNotNans) {
  const auto differ = [](std::uint8_t expected, std::uint8_t actual) {
    return first_difference(DataType::fp8_e5m2, std::array{std::byte{expected}},
                            std::array{std::byte{actual}});
  };
  EXPECT_EQ(differ(0x00, 0x80), "byte 0 holds -0, not 0");
  EXPECT_EQ(differ(0x3c, 0x7f), "byte 0 holds nan, not 1");
  EXPECT_EQ(differ(0x7d, 0xff), std::nullopt);
}

}  // namespace
}  // namespace collsim
