#include "configs/values/distributions.hpp"
#include "configs/values/name_ranges.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"
#include "tests/configs/support.hpp"

namespace collsim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

template <typename Reader>
void expect_refused(Reader reader, const std::vector<std::string>& texts) {
  for (const auto& text : texts) {
    EXPECT_THAT(complaint_of([&] { reader(field_of(text)); }), testing::HasSubstr("hint:")) << text;
  }
}

TEST(Quantities, Sizes) {
  for (const auto* text : {"1 GB", "1e9", "1_000 MB", "'1000000000'", "1gb", "1e6 kB", "+1.0 GB"}) {
    EXPECT_EQ(read_size(field_of(text)).count, 1'000'000'000) << text;
  }
  for (const auto* text : {"1 GiB", "1G", "1024m", "1048576 K", "1Gi", "1073741824 bytes"}) {
    EXPECT_EQ(read_size(field_of(text)).count, 1 << 30) << text;
  }
  EXPECT_EQ(read_size(field_of("1.2 GB")).count, 1'200'000'000);
  EXPECT_EQ(read_size(field_of("1 PiB")).count, std::int64_t{1} << 50);
  expect_refused(read_size, {"1 Gb", "-1", "1.5", "2 PiB", "1,5 GB", "1 000", "1e999999", ".nan",
                             "inf", "big", "[1]", "1 GB/s", "0x10"});
}

TEST(Quantities, Bandwidths) {
  for (const auto* text : {"400 Gb/s", "400Gbps", "50 GB/s", "400 gbps", "50GBps", "0.4 Tbit/s",
                           "5e10 B/s", "50 GBytes/s"}) {
    EXPECT_EQ(read_bandwidth(field_of(text)).bytes_per_second, 50e9) << text;
  }
  EXPECT_EQ(read_bandwidth(field_of("1 GiB/s")).bytes_per_second, 1 << 30);
  expect_refused(read_bandwidth, {"400", "400 gbs", "400G", "400 gb/s", "400 GBPS", "50 GB",
                                  "0 Gb/s", "-1 GB/s", "1e-9 B/s", "1e300 GB/s"});
}

TEST(Quantities, Times) {
  for (const auto* text : {"2.5 us", "2.5µs", "2.5 μs", "2500 ns", "2.5e-6 s", "0.0025 MS"}) {
    EXPECT_EQ(read_time(field_of(text)), 2500ns) << text;
  }
  EXPECT_EQ(read_time(field_of("0")), 0s);
  EXPECT_EQ(read_time(field_of("50 days")), longest_run);
  expect_refused(read_time, {"5", "-1 us", "51 days", "1 m", "soon"});
}

TEST(Numbers, AreDecimalAndWhole) {
  EXPECT_EQ(read_count(field_of("010"), 2000), 10);
  EXPECT_EQ(read_count(field_of("1e3"), 2000), 1000);
  EXPECT_EQ(read_count(field_of("'8.0'"), 2000), 8);
  expect_refused([](const Field& field) { return read_count(field, 2000); },
                 {"0", "2001", "1.5", "1,000", "1k", "true", "1e30"});
}

TEST(Numbers, Ratios) {
  EXPECT_EQ(read_ratio(field_of("2")), 2);
  EXPECT_EQ(read_ratio(field_of("2:1")), 2);
  EXPECT_EQ(read_ratio(field_of("'3 : 2'")), 1.5);
  expect_refused(read_ratio, {"0", "-2", "2:0", "'2:'", "2x", "1:2:3"});
}

TEST(NameRanges, ExpandAsInSlurm) {
  const auto names = [](const std::string& text) {
    return expand_names(field_of("'" + text + "'"), 100).value();
  };
  EXPECT_THAT(names("g[08-10,3]"), ElementsAre("g08", "g09", "g10", "g3"));
  EXPECT_THAT(names("n[0-1].g[0-1]x"), ElementsAre("n0.g0x", "n0.g1x", "n1.g0x", "n1.g1x"));
  EXPECT_THAT(names("a-b, c[1], 9-10"), ElementsAre("a-b", "c1", "9", "10"));
  EXPECT_FALSE(expand_names(field_of("g[0-100]"), 100));
  EXPECT_FALSE(expand_names(field_of("g[0-999999999999]x[0-999999999999]"), 100));
  expect_refused([](const Field& field) { return expand_names(field, 100); },
                 {"g[3-1]", "g[]", "g[a]", "'g[1'", "'g]1['", "''", "a,,b", R"("a\nb")",
                  "g[0-99999999999999999999]"});
}

TEST(Distributions, ABareTimeIsExponentialJitterButAConstantDelay) {
  EXPECT_EQ(read_jitter(field_of("50 ns")), Distribution::exponential(50ns));
  EXPECT_EQ(read_jitter(field_of("{mean: 50 ns}")), Distribution::exponential(50ns));
  EXPECT_EQ(read_jitter(field_of("0")), Distribution{});
  EXPECT_EQ(read_delay(field_of("2 ms")), Distribution::fixed(2ms));
}

TEST(Distributions, AMappingNamesAnother) {
  using enum Distribution::Shape;
  EXPECT_EQ(read_jitter(field_of("{distribution: LogNormal, mean: 2 us, stddev: 1 us}")),
            (Distribution{log_normal, 2us, 1us}));
  EXPECT_EQ(read_jitter(field_of("{distribution: uniform, min: 1 us, max: 5 us}")),
            (Distribution{uniform, 3us, 2us}));
  EXPECT_EQ(read_jitter(field_of("{distribution: pareto, mean: 1 us, tail_index: 2}")),
            (Distribution{pareto, 1us, 0us, 2}));
  const auto measured = read_jitter(field_of("{samples: [5 us, 1 us]}"));
  EXPECT_EQ(measured.mean, 3us);
  EXPECT_THAT(*measured.samples, ElementsAre(1us, 5us));
  expect_refused(read_jitter, {"{mean: 1 us, stddev: 1 us}", "{distribution: normal, mean: 1 us}",
                               "{distribution: pareto, mean: 1 us, tail_index: 1}", "{samples: []}",
                               "{distribution: uniform, min: 2 us, max: 1 us}"});
}

}  // namespace

}  // namespace collsim
