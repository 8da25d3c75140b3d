#include "topologies/units.hpp"

#include <gtest/gtest.h>

namespace collsim {
namespace {

TEST(Units, SizesKeepTheSystemInWhichTheyAreRound) {
  EXPECT_EQ(to_text(0_B), "0 B");
  EXPECT_EQ(to_text(999_B), "999 B");
  EXPECT_EQ(to_text(1_GiB), "1 GiB");
  EXPECT_EQ(to_text(1536_MiB), "1.5 GiB");
  EXPECT_EQ(to_text(1'500'000'000_B), "1.5 GB");
  EXPECT_EQ(to_text(256'000_B), "256 kB");  // also 250 KiB
  EXPECT_EQ(to_text(1'234'567_B), "1.235 MB");
}

TEST(Units, RoundingUpMovesToTheNextUnit) {
  EXPECT_EQ(to_text(999'999_B), "1 MB");
  EXPECT_EQ(to_text(Seconds{0.99999}), "1 s");
  EXPECT_EQ(to_text(Seconds{0.9999}), "999.9 ms");
}

TEST(Units, TimesHaveFourDigitsFromPicosecondsToDays) {
  EXPECT_EQ(to_text(Duration{}), "0 s");
  EXPECT_EQ(to_text(Duration{7}), "7 ps");
  EXPECT_EQ(to_text(Seconds{1e-6}), "1 us");
  EXPECT_EQ(to_text(Seconds{0.035028}), "35.03 ms");
  EXPECT_EQ(to_text(Seconds{-0.002}), "-2 ms");
  EXPECT_EQ(to_text(Seconds{5400}), "1.5 h");
  EXPECT_EQ(to_text(longest_run), "50 d");
}

TEST(Units, RatesAreDecimalBytes) {
  EXPECT_EQ(to_text(50_GBps), "50 GB/s");
  EXPECT_EQ(to_text(1800_GBps), "1.8 TB/s");
  EXPECT_EQ(to_text(unlimited), "unlimited");
}

TEST(Units, TransferTimesRoundToTheNearestPicosecondAndNeverOverflow) {
  EXPECT_EQ(1_GiB / 50_GBps, Duration{1'073'741'824LL * 20});
  EXPECT_EQ(2_B / 3_GBps, Duration{667});
  EXPECT_GT(1024_GiB / Bandwidth{1}, longest_run);
}

TEST(Units, TwoSizesCanShareAUnit) {
  EXPECT_EQ(to_text_like(Bytes{91'220'000'000}, 80_GiB), "84.96 GiB");
}

}  // namespace
}  // namespace collsim
