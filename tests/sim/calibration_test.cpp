#include "sim/studies/calibrate/calibration.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

namespace collsim {
namespace {

using Finding = FittedKnob::Finding;

/// Two GPUs and a cable. Two knobs both scale its latency, one its rate, and one nothing.
Scenario pair_with(std::size_t /*bench*/, std::span<const double> factors) {
  const LinkSpec cable{10_GBps * factors[2], on_clock(Seconds{1e-5 * factors[0] * factors[1]})};
  return {
      .cluster = std::make_shared<Cluster>(Cluster{.vertices = {{"a"}, {"b"}},
                                                   .cables = {{0, 1, Medium::network, cable}},
                                                   .nodes = {{"a", {0}, {}, 0}, {"b", {1}, {}, 1}},
                                                   .node_of = {0, 1}}),
      .workload = workload_of(Collective{.op = Operation::send_recv, .ranks = {0, 1}})};
}

/// An exchange takes latency + size / rate, but the third size, which is held out, and the fourth
/// take 50 times that.
Calibration fit_pair(double latency, double rate) {
  Bench bench{pair_with(0, std::array{1.0, 1.0, 1.0})};
  for (Bytes size = 64_B; size <= 1_GiB; size = size * 4) {
    const double spike = size == 1_KiB || size == 4_KiB ? 50 : 1;
    bench.cases.push_back(
        {.size = size, .measured = Seconds{spike * (latency + size.count / rate)}});
  }
  return calibrate({&bench, 1}, {{"latency"}, {"twin", "", true}, {"rate"}, {"idle"}}, pair_with,
                   {});
}

TEST(Calibration, FindsTheFactorsAndNamesThoseItCannot) {
  const auto fit = fit_pair(2e-5, 7e9);
  EXPECT_NEAR(fit.knobs[0].factor, 2, 0.08);
  EXPECT_NEAR(fit.knobs[2].factor, 0.7, 0.02);
  EXPECT_EQ(fit.knobs[1].finding, Finding::confounded);
  EXPECT_EQ(fit.knobs[3].finding, Finding::no_effect);
  EXPECT_EQ(fit.knobs[1].factor, 1);
  EXPECT_EQ(fit.knobs[3].factor, 1);
  // Of 13 sizes, the 3rd, 7th and 11th.
  const auto held_out = *fit_error(fit.curves, true);
  EXPECT_EQ(held_out.points, 3);
  EXPECT_LT(held_out.after, 0.03);
}

TEST(Calibration, StopsAtItsBounds) {
  const auto fit = fit_pair(1e-3, 1e10);
  EXPECT_EQ(fit.knobs[0].finding, Finding::at_bound);
  EXPECT_NEAR(fit.knobs[0].factor, widest_factor, 1e-6);
}

}  // namespace
}  // namespace collsim
