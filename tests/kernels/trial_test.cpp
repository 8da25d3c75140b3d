// That the self-check's batches hold what it relies on.

#include "kernels/selfcheck/trial.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <set>
#include <utility>

namespace collsim {
namespace {

using CodePair = std::pair<std::uint64_t, std::uint64_t>;

/// The distinct pairs of operands in the trial's first job.
std::set<CodePair> pairs_in(const KernelTrial& trial) {
  const std::size_t width = width_of(trial.type);
  std::set<CodePair> pairs;
  for (std::size_t i = 0; i < trial.jobs[0].elements; ++i) {
    CodePair pair;
    std::memcpy(&pair.first, &trial.memory[trial.operands[0] + (i * width)], width);
    std::memcpy(&pair.second, &trial.memory[trial.operands[1] + (i * width)], width);
    pairs.insert(pair);
  }
  return pairs;
}

TEST(EdgeTrial, HasEvery8BitPair) {
  EXPECT_EQ(pairs_in(edge_trial(DataType::fp8_e4m3, Operator::sum)).size(), 0x10000U);
}

TEST(EdgeTrial, HasEvery16BitCode) {
  const KernelTrial trial = edge_trial(DataType::fp16, Operator::sum);
  std::vector<std::uint16_t> codes(0x10000);
  std::memcpy(codes.data(), &trial.memory[trial.operands[0]], std::span(codes).size_bytes());
  EXPECT_EQ(std::set(codes.begin(), codes.end()).size(), codes.size());
}

TEST(EdgeTrial, HasTheZerosInBothOrders) {
  const std::set<CodePair> pairs = pairs_in(edge_trial(DataType::fp32, Operator::min));
  EXPECT_TRUE(pairs.contains({0, 0x8000'0000}));
  EXPECT_TRUE(pairs.contains({0x8000'0000, 0}));
}

TEST(LongTrial, HasVariedOperands) {
  EXPECT_GT(pairs_in(long_trial(DataType::fp32, 4096, 1)).size(), 1000U);
}

}  // namespace
}  // namespace collsim
