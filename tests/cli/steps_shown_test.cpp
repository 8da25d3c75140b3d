#include <filesystem>

#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

const std::string two_small_buffers = R"(cluster:
  nodes: 2
  network: {type: single_switch, bandwidth: 1 GB/s}
collective: {op: all_reduce, algorithm: ring, data: [[1, 2], [10, 20]]}
)";

TEST(ShowSteps, PrintsTheBuffersAfterEachStep) {
  // Rank r finishes block r, and then hands it on.
  EXPECT_THAT(call_on("run", two_small_buffers, {"--show-steps"}).out, EndsWith(R"(
Start: Each GPU starts with 2 numbers of its own.
  node0.gpu0   1   2
  node1.gpu0  10  20

Step 1: Every GPU sends a number to the next in the ring, to be added there.
  node0.gpu0  11*  2
  node1.gpu0  10  22*

Step 2: Every GPU sends a finished sum to the next in the ring.
  node0.gpu0  11  22*
  node1.gpu0  11* 22
)"));
}

TEST(ShowSteps, SaysEachOnlyWhereEachSenderReachesAllThatItNames) {
  const auto outcome = call_program(
      {"run", "configs/examples/sharp.yaml", "--show-steps", "--set", "collective.size=8"});
  EXPECT_THAT(outcome.out, HasSubstr("GPU sends 2 numbers to the level above"));
  EXPECT_THAT(outcome.out, HasSubstr("leaf0 and leaf1 each send 2 partial sums to top"));
  // Every GPU is a leaf of one of the two trees, and sends only to its parent there.
  EXPECT_THAT(call_on("run", two_small_buffers,
                      {"--show-steps", "--set", "cluster.nodes=8", "--set",
                       "collective={op: all_reduce, algorithm: double_tree, size: 8}"})
                  .out,
              HasSubstr("Step 1: The GPUs between them send numbers to"));
}

TEST(ShowSteps, LeavesJsonAlone) {
  const auto outcome = call_on("run", two_small_buffers, {"--show-steps", "--json"});
  EXPECT_EQ(outcome.out, call_on("run", two_small_buffers, {"--json"}).out);
  EXPECT_THAT(outcome.err, HasSubstr("Step 2"));
}

TEST(ShowSteps, RefusesALargeRunAndNamesTheLimit) {
  const auto with = [](const std::string& change) {
    return call_on("run", two_small_buffers,
                   {"--show-steps", "--set", "collective.data=ones", "--set",
                    "collective.size=1024", "--set", change});
  };
  EXPECT_EQ(with("cluster.nodes=16").status, 0);
  EXPECT_EQ(with("cluster.nodes=17").status, 2);
  EXPECT_THAT(with("cluster.nodes=17").err, HasSubstr("at most 16 ranks"));
  EXPECT_THAT(with("collective.size=1028").err, HasSubstr("at most 256 elements"));
}

TEST(Visualize, RefusesAPathThatCannotBeWritten) {
  const ScratchFolder folder;
  const std::filesystem::path file = folder.write("file", "");
  const auto outcome = call_program({"visualize", "-o", file / "tour.html"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("tour.html"));
}

}  // namespace
}  // namespace collsim
