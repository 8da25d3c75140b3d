#include "tests/kernels/backend_suite.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>

#include "kernels/inputs.hpp"
#include "tests/kernels/oracle.hpp"

namespace collsim {
namespace {

/// One job that reduces `operands`, each an array of bit patterns, into the first of them.
KernelTrial trial_of(DataType type, Operator op,
                     const std::vector<std::vector<std::uint64_t>>& operands, KernelJob job = {}) {
  KernelTrial trial{.type = type, .op = op};
  for (const auto& codes : operands) {
    trial.operands.push_back(trial.memory.size());
    for (const std::uint64_t code : codes) {
      for (int byte = 0; byte < width_of(type); ++byte) {
        trial.memory.push_back(static_cast<std::byte>(code >> (8 * byte)));
      }
    }
  }
  job.operand_count = static_cast<std::uint32_t>(operands.size());
  job.elements = operands[0].size();
  trial.jobs = {job};
  return trial;
}

struct Reduction {
  DataType type;
  Operator op = Operator::sum;
  Accumulator accumulator = Accumulator::element;
  Scaling scaling = Scaling::none;
  std::int64_t ranks = 1;
};

double reduce_values(Backend& backend, const Reduction& how, const std::vector<double>& values) {
  std::vector<std::vector<std::uint64_t>> operands;
  operands.reserve(values.size());
  for (const double value : values) {
    operands.push_back({is_integer(how.type)
                            ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                            : oracle::code_of(how.type, value)});
  }
  KernelTrial trial = trial_of(how.type, how.op, operands,
                               {.accumulator = how.accumulator, .scaling = how.scaling});
  trial.ranks = how.ranks;
  double result = 0;
  decode(how.type, run_trial(trial, backend).data(), 1, &result);
  return result;
}

TEST_P(BackendSuite, DrawsNormalValuesByBoxAndMuller) {
  std::vector<double> values(40'000);
  const DrawJob job{.key = 7, .first = 3, .elements = values.size()};
  backend().reserve(values.size() * sizeof(double));
  backend().draw(DataType::fp64, {InputLaw::Kind::normal, 1, 2}, {&job, 1});
  backend().read(0, std::as_writable_bytes(std::span{values}));
  for (std::size_t at = 0; at < values.size(); ++at) {
    const std::uint64_t bits = random_bits(job.key, job.first + at);
    const double angle = (between_0_and_1(bits << 40U) - 0.5) * std::numbers::pi;
    ASSERT_NEAR(values[at],
                1 + 2 * std::sqrt(-2 * std::log(between_0_and_1(bits))) * std::sin(angle), 1e-5);
  }
}

TEST_P(BackendSuite, TalliesWithoutRoundingOrWrapping) {
  constexpr std::size_t length = 304;
  constexpr std::size_t inputs = length * tally_bytes;
  const std::array<DrawJob, 2> draws{
      {{.place = inputs, .elements = length},
       {.place = inputs + length, .first = 100, .elements = length}}};
  const std::array operands{inputs, inputs + length};
  const KernelJob job{.operand_count = 2, .elements = length};
  backend().reserve(inputs + 2 * length);
  backend().draw(DataType::uint8, {InputLaw::Kind::sequential}, draws);
  backend().tally({.type = DataType::uint8, .jobs = {&job, 1}, .operands = operands});
  std::vector<double> reals(length);
  std::vector<std::uint64_t> integers(length);
  backend().read(0, std::as_writable_bytes(std::span{reals}));
  backend().read(length * sizeof(double), std::as_writable_bytes(std::span{integers}));
  for (std::size_t at = 0; at < length; ++at) {
    ASSERT_EQ(integers[at], at % 256 + (at + 100) % 256);
    ASSERT_EQ(reals[at], integers[at]);
  }
}

TEST_P(BackendSuite, MatchesTheOracleAndTheCpuOnRandomBatches) {
  const auto cpu = make_backend(BackendChoice::cpu);
  for (const auto& [type, name] : every_type) {
    for (const Operator op : every_operator) {
      for (std::uint64_t seed = 0; seed < 2; ++seed) {
        SCOPED_TRACE(testing::Message() << name << " op " << int(op) << " seed " << seed);
        const KernelTrial trial = random_trial(type, op, seed);
        const std::vector<std::byte> actual = run_trial(trial, backend());
        EXPECT_EQ(first_difference(type, oracle::run(trial), actual), std::nullopt);
        EXPECT_EQ(first_difference(type, run_trial(trial, *cpu), actual), std::nullopt);
      }
    }
  }
}

/// Swapping bytes and multiplying by an odd number permute both the low byte and all 16 bits.
TEST_P(BackendSuite, MatchesTheOracleOnEvery8BitPairAndEvery16BitValue) {
  std::vector<std::vector<std::uint64_t>> pairs(2);
  for (std::uint64_t code = 0; code < 0x10000; ++code) {
    pairs[0].push_back(code);
    pairs[1].push_back(((code >> 8) | (code << 8)) * 40503);
  }
  for (const auto& [type, name] : every_type) {
    if (width_of(type) > 2) {
      continue;
    }
    KernelTrial trial = trial_of(type, Operator::sum, pairs);
    for (const Operator op : every_operator) {
      trial.op = op;
      EXPECT_EQ(first_difference(type, oracle::run(trial), run_trial(trial, backend())),
                std::nullopt)
          << name << " op " << int(op);
    }
  }
}

TEST_P(BackendSuite, KeepsTheSpecialValuesOfWideFloats) {
  using Limits = std::numeric_limits<double>;
  for (const DataType type : {DataType::fp32, DataType::fp64}) {
    std::vector<std::uint64_t> codes{1, 3};  // subnormals
    for (const double value : {0.0, 0.5, 0x1p127, 0x1p1023, Limits::infinity(), std::nan("")}) {
      codes.insert(codes.end(), {oracle::code_of(type, value), oracle::code_of(type, -value)});
    }
    std::vector<std::vector<std::uint64_t>> pairs(2);
    for (const std::uint64_t left : codes) {
      pairs[0].insert(pairs[0].end(), codes.size(), left);
      pairs[1].insert(pairs[1].end(), codes.begin(), codes.end());
    }
    for (const Operator op : every_operator) {
      const KernelTrial trial = trial_of(type, op, pairs);
      EXPECT_EQ(first_difference(type, oracle::run(trial), run_trial(trial, backend())),
                std::nullopt);
    }
  }
}

TEST_P(BackendSuite, Bf16OnesStallAt256UnlessAccumulatedInFp32) {
  // 257 needs nine bits, and ties to the even 256.
  const std::vector<double> ones(512, 1);
  EXPECT_EQ(reduce_values(backend(), {.type = DataType::bf16}, ones), 256);
  EXPECT_EQ(
      reduce_values(backend(), {.type = DataType::bf16, .accumulator = Accumulator::fp32}, ones),
      512);
}

TEST_P(BackendSuite, MinAndMaxOrderZerosAndPreferNumbers) {
  const Reduction min{.type = DataType::fp16, .op = Operator::min};
  const Reduction max{.type = DataType::fp16, .op = Operator::max};
  EXPECT_TRUE(std::signbit(reduce_values(backend(), min, {0.0, -0.0, 0.0})));
  EXPECT_FALSE(std::signbit(reduce_values(backend(), max, {-0.0, 0.0, -0.0})));
  EXPECT_EQ(reduce_values(backend(), min, {std::nan(""), 2, std::nan("")}), 2);
  EXPECT_EQ(reduce_values(backend(), max, {std::nan(""), -2, std::nan("")}), -2);
}

TEST_P(BackendSuite, IntegersWrapAndThenTruncateTowardZero) {
  Reduction mean{.type = DataType::int8, .scaling = Scaling::divide, .ranks = 3};
  EXPECT_EQ(reduce_values(backend(), mean, {100, 100}), -18);  // (200 - 256) / 3
  mean.ranks = 256;                                            // 0 as an int8
  EXPECT_EQ(reduce_values(backend(), mean, {100}), 0);
}

TEST_P(BackendSuite, TheReciprocalIsRoundedToTheType) {
  // In e4m3, 1/3 is 11/32. 14 * 11/32 = 4.81 rounds to 5, but 14/3 = 4.67 rounds to 4.5.
  Reduction mean{.type = DataType::fp8_e4m3, .scaling = Scaling::reciprocal, .ranks = 3};
  EXPECT_EQ(reduce_values(backend(), mean, {14}), 5);
  mean.scaling = Scaling::divide;
  EXPECT_EQ(reduce_values(backend(), mean, {14}), 4.5);
}

TEST_P(BackendSuite, ACopyKeepsEveryBit) {
  KernelTrial trial =
      trial_of(DataType::fp8_e5m2, Operator::sum, {{0x7c, 0xfd, 0x80}}, {.result = 3});
  trial.memory.resize(6);
  const std::vector<std::byte> memory = run_trial(trial, backend());
  EXPECT_EQ(std::memcmp(trial.memory.data(), &memory[3], 3), 0);
}

TEST_P(BackendSuite, AcceptsNothingToDo) {
  EXPECT_TRUE(run_trial({}, backend()).empty());
  EXPECT_TRUE(run_trial(trial_of(DataType::fp32, Operator::sum, {{}, {}}), backend()).empty());
}

TEST_P(BackendSuite, RefusesAccessesOutsideItsMemory) {
  std::array<std::byte, 8> bytes{};
  backend().reserve(64);
  EXPECT_NO_THROW(backend().write(56, bytes));
  EXPECT_THROW(backend().write(57, bytes), std::out_of_range);
  EXPECT_THROW(backend().read(~std::size_t{0}, bytes), std::out_of_range);
}

TEST_P(BackendSuite, RefusesMalformedJobs) {
  backend().reserve(64);
  const std::array<std::size_t, 3> operands{0, 2, 60};
  for (const KernelJob& job : {
           KernelJob{.operand_count = 0, .elements = 1},
           KernelJob{.first_operand = 3, .operand_count = 1, .elements = 1},
           KernelJob{.first_operand = 1, .operand_count = 1, .elements = 1},  // misaligned
           KernelJob{.first_operand = 2, .operand_count = 1, .elements = 2},  // reads past the end
           KernelJob{.result = 60, .operand_count = 1, .elements = 2},
           KernelJob{.operand_count = 1, .elements = std::size_t{1} << 62},  // its bytes wrap to 0
           KernelJob{.operand_count = 1, .elements = 1, .scaling = Scaling::reciprocal},
       }) {
    EXPECT_THROW(backend().run({.type = DataType::int32, .jobs = {&job, 1}, .operands = operands}),
                 std::logic_error);
  }
  EXPECT_THROW(backend().run({.ranks = 0}), std::invalid_argument);
}

}  // namespace
}  // namespace collsim
