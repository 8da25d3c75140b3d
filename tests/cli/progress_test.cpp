#include <sstream>

#include "cli/program.hpp"
#include "cli/progress_line.hpp"
#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using namespace std::chrono_literals;

int run_watched(Monitor& monitor, std::vector<std::string> words, std::string& printed) {
  std::ostringstream out;
  std::ostringstream err;
  words.insert(words.begin() + 1, "configs/examples/superpod.yaml");
  words.insert(words.end(), {"--set", "cluster.nodes=2", "--set", "collective.size=64 MiB"});
  const int status = run_program(words, {&out, &err, &monitor});
  printed = out.str();
  return status;
}

TEST(Progress, EndsAtTheWhole) {
  const std::vector<std::vector<std::string>> commands{
      {"run"},
      {"run", "--exact"},
      {"run", "--set", "trials=7", "--set", "collective.iterations=3"},
      {"bench", "--sizes", "8,1M,1G"}};
  for (const auto& words : commands) {
    Monitor monitor;
    std::string printed;
    EXPECT_EQ(run_watched(monitor, words, printed), 0);
    EXPECT_NEAR(monitor.done, 1, 0.01) << words.back();
  }
}

TEST(Progress, AnInterruptedRunPrintsNoResult) {
  Monitor monitor{.stop = true};
  std::string printed;
  EXPECT_EQ(run_watched(monitor, {"run"}, printed), 130);
  EXPECT_EQ(printed, "");
}

TEST(Progress, TellsTheTimeLeft) {
  EXPECT_EQ(progress_text(0.25, 10s), "25%, about 30 s left");
  EXPECT_EQ(progress_text(0.1, 100s), "10%, about 15 min left");
  EXPECT_EQ(progress_text(0, 3s), "working, for 3 s");
}

}  // namespace
}  // namespace collsim
