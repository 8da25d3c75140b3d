#include "tests/cli/support.hpp"
#include "tests/configs/log_support.hpp"

namespace collsim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string one_dgx = "cluster: {nodes: 1, node: dgx-h100}\n";

/// A log of 8 GPUs whose rows take these multiples of the predicted time, from 2 MiB up by fours.
std::string log_at(const std::vector<double>& factors) {
  const auto predicted = json_of("bench", one_dgx, {"-b", "2M", "-e", "2G", "-f", "4", "-c", "0"});
  std::string log = rank_list(1, 8) + log_header;
  for (std::size_t at = 0; at < factors.size(); ++at) {
    const auto& row = predicted["rows"][at];
    log += all_reduce_row(row["size_bytes"], 1e6 * row["time_s"].get<double>() * factors[at], 8);
  }
  return log;
}

nlohmann::json against(const std::string& log) {
  const ScratchFolder folder;
  return json_of("bench", one_dgx, {"--against", folder.write("t.log", log), "-c", "0"});
}

std::string replaced(std::string text, const std::string& old, const std::string& by) {
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + by.size()))
    text.replace(at, old.size(), by);
  return text;
}

TEST(Verdicts, CallAClusterSlowOnlyOutsideItsRange) {
  EXPECT_EQ(against(log_at({1, 1.03, 1.03, 1.03, 1.03}))["tables"][0]["status"], "healthy");
  EXPECT_EQ(against(log_at({1, 1, 1, 0.5, 0.5}))["tables"][0]["status"], "faster");
  const auto slow = against(log_at({1, 1, 1, 2, 2}))["tables"][0];
  EXPECT_EQ(slow["status"], "slow");
  EXPECT_THAT(slow["verdict"], testing::AllOf(HasSubstr("NVLink"), Not(HasSubstr("NIC"))));
}

TEST(Verdicts, NameTheOneSizeThatCollapses) {
  const auto table = against(log_at({1, 6.8, 1, 1, 1}))["tables"][0];
  EXPECT_EQ(table["status"], "slow");
  EXPECT_THAT(table["slow_sizes_bytes"], ElementsAre(8 << 20));
}

TEST(Verdicts, DoNotJudgeWrongValuesOrOtherHardware) {
  const std::string log = log_at({1, 1});
  EXPECT_EQ(against(replaced(log, " 0\n", " 7\n"))["tables"][0]["status"], "wrong_values");
  for (const char* other : {"H100 PCIe", "GH200", "A100"})
    EXPECT_EQ(against(replaced(log, "H100", other))["tables"][0]["status"], "other_hardware");
}

TEST(Verdicts, TakeWhatTheLogSaysOfNccl) {
  const std::string log = log_at({1, 1, 1, 1, 1});
  EXPECT_EQ(against(log)["rows"][4]["algorithm"], "nvls");
  for (const char* line :
       {"h:1:1 [0] NCCL INFO NCCL_ALGO set by environment to Ring\n",
        "+ export NCCL_NVLS_ENABLE=0\n", "# srun --export=ALL,NCCL_ALGO=Ring all_reduce_perf\n"})
    EXPECT_EQ(against(line + log)["rows"][4]["algorithm"], "ring") << line;
}

TEST(Verdicts, ReadTheJsonOfNcclTests) {
  const auto result =
      against(R"({"args": ["all_reduce_perf"], "config": {"ngpus": 1, "iterations": 20},
    "results": [{"size": 1000000, "count": 250000, "type": "float", "redop": "sum", "root": -1,
                 "out_of_place": {"time": 40, "alg_bw": 25, "bus_bw": 43.75, "nwrong": 0}}]})");
  EXPECT_DOUBLE_EQ(result["rows"][0]["measured_s"], 40e-6);
  EXPECT_EQ(result["ranks"], 8);
}

}  // namespace
}  // namespace collsim
