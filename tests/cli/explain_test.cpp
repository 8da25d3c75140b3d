#include "tests/cli/support.hpp"

namespace collsim {
namespace {

TEST(ExplainFlag, OpensWithWhatToMend) {
  const auto outcome =
      call_on("run", ring_of_1_gb, {"--explain", "--set", "faults=[{rank: 3, delay: 35 ms}]"});
  EXPECT_THAT(
      outcome.out,
      testing::AllOf(testing::HasSubstr("Fix first: g3, rank 3 (joins late). That saves 35 ms"),
                     testing::HasSubstr("2.00 times the healthy")));
}

TEST(ExplainFlag, BlamesBackgroundTrafficAndNotItsSenders) {
  const auto outcome = call_on("run", ring_of_1_gb,
                               {"--explain", "--set", "faults=[{traffic: {from: 0-1, to: 4-5}}]"});
  EXPECT_THAT(outcome.out, testing::HasSubstr("Fix first: background traffic from ranks 0 and 1."));
}

TEST(ExplainFlag, NamesCausesAsDiagnoseDoes) {
  const std::string faults =
      "faults=[{rank: 3, delay: 1 ms}, {link: [g0, leaf], bandwidth: 50%, latency: 1 us}]";
  EXPECT_THAT(call_on("run", ring_of_1_gb, {"--explain", "--json", "--set", faults}).out,
              testing::AllOf(testing::HasSubstr(R"("late")"),
                             testing::HasSubstr(R"("bandwidth+latency")")));
  EXPECT_THAT(call_on("run", ring_of_1_gb, {"--explain", "--set", faults}).out,
              testing::HasSubstr("link g0 - leaf (reduced bandwidth, added latency)"));
}

TEST(ExplainFlag, GivesTheSameBytesAtAnyThreadCount) {
  const auto with_threads = [](const std::string& threads) {
    return call_program({"run", "configs/examples/jitter.yaml", "--explain", "--json", "--set",
                         "faults=[{rank: {count: 3}, delay: 2 us}]", "--threads", threads});
  };
  const auto alone = with_threads("1");
  EXPECT_EQ(alone.status, 0);
  EXPECT_EQ(with_threads("5").out, alone.out);
}

TEST(ExplainFlag, NamesNoLargestPartOfNoTime) {
  const auto outcome = call_on("run", ring_of_1_gb, {"--explain", "--set", "collective.ranks=0"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::Not(testing::HasSubstr("The largest part")));
  EXPECT_THAT(call_on("run", ring_of_1_gb, {"--explain"}).out,
              testing::HasSubstr("The run takes 35 ms. The largest part of the critical path is "
                                 "putting bytes on the wire"));
}

TEST(TrialFlag, RefusesWhatIsNoTrial) {
  EXPECT_EQ(call_on("run", ring_of_1_gb, {"--trial=-1"}).status, 2);
  EXPECT_EQ(call_on("run", ring_of_1_gb, {"--trial", "last"}).status, 2);
}

}  // namespace
}  // namespace collsim
