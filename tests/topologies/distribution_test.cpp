#include "topologies/distribution.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <numbers>
#include <vector>

namespace collsim {
namespace {

using Shape = Distribution::Shape;

constexpr Duration microsecond{1'000'000};
constexpr Duration quarter_microsecond{250'000};

/// The mean of the draws, in microseconds, raised to `power`: by the midpoint rule.
double moment(const Distribution& distribution, int power) {
  constexpr int points = 20'000;
  double sum = 0;
  for (int point = 0; point < points; ++point) {
    sum += std::pow(distribution.quantile((point + 0.5) / points).count() / 1e6, power);
  }
  return sum / points;
}

TEST(Distribution, EveryShapeHasTheStatedMean) {
  for (const Shape shape : {Shape::constant, Shape::exponential, Shape::normal, Shape::log_normal,
                            Shape::uniform, Shape::pareto}) {
    const Distribution distribution{
        .shape = shape, .mean = microsecond, .spread = quarter_microsecond, .tail_index = 3};
    EXPECT_NEAR(moment(distribution, 1), 1, 1e-3) << "shape " << static_cast<int>(shape);
  }
}

TEST(Distribution, SpreadIsTheStandardDeviationOfNormalAndLogNormal) {
  for (const Shape shape : {Shape::normal, Shape::log_normal}) {
    const Distribution distribution{
        .shape = shape, .mean = microsecond, .spread = quarter_microsecond};
    EXPECT_NEAR(std::sqrt(moment(distribution, 2) - 1), 0.25, 1e-3);
  }
}

TEST(Distribution, QuantilesMatchTheirClosedForms) {
  EXPECT_NEAR(Distribution::exponential(microsecond).quantile(0.5).count(), 1e6 * std::numbers::ln2,
              1);
  const Distribution normal{.shape = Shape::normal, .mean = microsecond, .spread = microsecond};
  EXPECT_NEAR(normal.quantile(0.975).count(), 2'959'964, 1);  // z = 1.959964
  const Distribution uniform{
      .shape = Shape::uniform, .mean = microsecond, .spread = quarter_microsecond};
  EXPECT_EQ(uniform.quantile(0.25), Duration{875'000});
  // With index 2 the least value is half the mean, and a hundredth of the draws are ten times that.
  const Distribution pareto{.shape = Shape::pareto, .mean = microsecond, .tail_index = 2};
  EXPECT_EQ(pareto.quantile(0.99), 5 * microsecond);
}

TEST(Distribution, DelaysAreNeverNegative) {
  const Distribution normal{.shape = Shape::normal, .mean = microsecond, .spread = microsecond};
  EXPECT_EQ(normal.quantile(0.01), Duration{});
  EXPECT_EQ((Distribution{.shape = Shape::log_normal, .spread = microsecond}).quantile(0.9),
            Duration{});
}

TEST(Distribution, EachSampleIsDrawnEquallyOften) {
  const Distribution measured{.shape = Shape::samples,
                              .mean = Duration{4},
                              .samples = std::make_shared<const std::vector<Duration>>(
                                  std::vector{Duration{1}, Duration{2}, Duration{9}})};
  EXPECT_EQ(measured.quantile(0.33), Duration{1});
  EXPECT_EQ(measured.quantile(0.34), Duration{2});
  EXPECT_EQ(measured.quantile(std::nextafter(1.0, 0.0)), Duration{9});
}

}  // namespace
}  // namespace collsim
