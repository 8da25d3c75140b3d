// No output replaces an input, and a scenario that is written elsewhere still finds its files.
#include <fmt/core.h>
#include <sys/wait.h>

#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;

class InputsKept : public testing::Test {
 protected:
  void expect_refused(const std::vector<std::string>& words, const std::string& input) const {
    const std::string before = folder_.read(input);
    const auto outcome = call_program(words);
    EXPECT_EQ(outcome.status, 2) << words.front() << ' ' << input;
    EXPECT_THAT(outcome.err, HasSubstr("it is an input"));
    EXPECT_EQ(folder_.read(input), before);
  }

  const ScratchFolder folder_;
  const std::string prices_ = folder_.write("mine.yaml", "gpus: {h100: 30000}\n");
  const std::string small_ = folder_.write("small", "cluster: base.yaml\n");
  const std::string base_ = folder_.write("base.yaml", "cluster: {nodes: 1, node: dgx-h100}\n");
  const std::string scenario_ = folder_.write("s.yaml", R"(cluster: {nodes: 1, node: dgx-h100}
training: {model: {preset: llama3-8b, layers: 2}, sequence_length: 4096, global_batch: 8}
prices: mine.yaml
campaign: {steps: 1000}
sweep: {cluster: {named: {one: small}}}
)");
};

TEST_F(InputsKept, WhatAScenarioNamesIsNeverReplaced) {
  std::filesystem::create_hard_link(prices_, folder_.path("alias"));
  for (const char* flag : {"--links", "--report", "--trace", "--timings", "--ops"})
    expect_refused({"run", scenario_, flag, prices_}, "mine.yaml");
  expect_refused({"run", scenario_, "--links", folder_.path("alias")}, "mine.yaml");
  expect_refused({"calibrate", scenario_, "--step-time", "100 ms", "-o", prices_}, "mine.yaml");
  expect_refused({"topology", scenario_, "--dot", small_}, "small");
  expect_refused({"sweep", scenario_, "--csv", base_}, "base.yaml");
}

TEST_F(InputsKept, NorIsWhatACommandReadsAfterItOpensItsOutputs) {
  const std::string text = folder_.write("text", "of any kind");
  const std::string ring = folder_.write("ring.yaml", ring_of_1_gb);
  expect_refused({"replay", text, "-o", text}, "text");
  expect_refused({"diagnose", ring, text, "-o", text}, "text");
  expect_refused({"calibrate", ring, text, "-o", text}, "text");
  expect_refused({"bench", ring, "--against", text, "--report", text}, "text");
  expect_refused({"import", text, "-o", text}, "text");
  const std::string host =
      folder_.write("host", "\tGPU0\tGPU1\nGPU0\t X \tNV18\nGPU1\tNV18\t X \n");
  expect_refused({"import", text, "--node", host, "-o", host}, "host");
}

TEST_F(InputsKept, AFittedScenarioInAnotherFolderFindsItsPricesAndClusters) {
  const std::string fitted = folder_.write("deep/down/fitted.yaml", "");
  ASSERT_EQ(call_program({"calibrate", scenario_, "--step-time", "100 ms", "-o", fitted}).status,
            0);
  EXPECT_THAT(folder_.read("deep/down/fitted.yaml"), HasSubstr("../../mine.yaml"));
  const auto cost_of = [](const std::string& file) {
    return nlohmann::json::parse(
        call_program({"sweep", file, "--json"}).out)["points"][0]["cost_usd"];
  };
  EXPECT_GE(cost_of(scenario_), 8 * 30000);
  EXPECT_EQ(cost_of(fitted), cost_of(scenario_));
}

TEST_F(InputsKept, AWritePastTheSizeLimitFailsCleanly) {
  const std::string page = folder_.write("out/page.html", "the old page");
  const std::string command =
      fmt::format("ulimit -f 8; '{}' run '{}' --report '{}' >/dev/null 2>'{}'", COLLSIM_PROGRAM,
                  scenario_, page, folder_.path("err"));
  // NOLINTNEXTLINE(bugprone-command-processor): only a shell sets the limit for one process.
  const int status = std::system(command.c_str());
  EXPECT_EQ(WEXITSTATUS(status), 1);
  EXPECT_THAT(folder_.read("err"), HasSubstr("File too large"));
  EXPECT_EQ(folder_.read("out/page.html"), "the old page");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator{folder_.path("out")}, {}), 1);
}

}  // namespace
}  // namespace collsim
