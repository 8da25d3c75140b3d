// Which timing model a command uses.
#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;

const std::string four_on_a_switch = R"(cluster:
  gpus: ["g[0-3]"]
  switches: [leaf]
  links: [{between: ["g[0-3]", leaf], bandwidth: 10 GB/s}]
)";
const std::string ring_of_four =
    four_on_a_switch + "collective: {op: all_reduce, algorithm: ring, size: 1 GB, dtype: uint8}\n";

TEST(FidelityFlag, ChoosesTheModel) {
  EXPECT_EQ(json_of("run", ring_of_four)["fidelity"], "messages");
  const auto by_calls = json_of("run", ring_of_four, {"--fidelity", "calls"});
  EXPECT_EQ(by_calls["fidelity"], "calls");
  EXPECT_NEAR(by_calls["time_s"], 0.15, 1e-9);
  EXPECT_GT(by_calls["estimated_relative_error"], 0);
}

TEST(FidelityFlag, RefusesWhatCallsCannotTime) {
  const auto flows = call_on("run", four_on_a_switch + "flows: {from: 0, to: 1, size: 1 GB}",
                             {"--fidelity", "calls"});
  EXPECT_EQ(flows.status, 2);
  EXPECT_THAT(flows.err, HasSubstr("flows"));
  EXPECT_EQ(call_on("run", ring_of_four, {"--fidelity", "calls", "--exact"}).status, 2);
}

TEST(FidelityFlag, OnePointOfSixMillionMessagesPutsTheWholeSweepUnderCalls) {
  const auto models_of = [](const std::string& chunks) {
    std::vector<std::string> models;
    const auto result =
        json_of("sweep", ring_of_four + "sweep: {collective.chunk_size: " + chunks + "}");
    for (const auto& point : result["points"]) models.push_back(point["fidelity"]);
    return models;
  };
  EXPECT_THAT(models_of("[10 MB, 1 MB]"), testing::ElementsAre("messages", "messages"));
  EXPECT_THAT(models_of("[10 MB, 1 kB]"), testing::ElementsAre("calls", "calls"));
}

}  // namespace
}  // namespace collsim
