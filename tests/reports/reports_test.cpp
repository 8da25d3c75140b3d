#include <cmath>
#include <iostream>

#include "reports/output_file.hpp"
#include "reports/run_report.hpp"
#include "reports/summary.hpp"
#include "sim/workloads/one_call.hpp"
#include "tests/configs/support.hpp"

namespace collsim {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;

TEST(JsonDocument, IsValidWhateverItHolds) {
  auto text = json_document({{"odd", Json::Array{NAN, HUGE_VAL, -HUGE_VAL, Json{}, true}},
                             {"wide", Json::Array{INT64_MIN, UINT64_MAX}},
                             {"name", "a\xFF\"b"}});
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
  EXPECT_THAT(text, testing::StartsWith(R"({"version":")"));
  EXPECT_THAT(text, testing::EndsWith(R"("odd":["NaN","Infinity","-Infinity",null,true],)"
                                      R"("wide":[-9223372036854775808,18446744073709551615],)"
                                      "\"name\":\"a\uFFFD\\\"b\"}"));
}

TEST(Summary, CountsReadWell) {
  EXPECT_EQ(counted(1, "leaf", "leaves"), "1 leaf");
  EXPECT_EQ(counted(0, "leaf", "leaves"), "0 leaves");
  EXPECT_EQ(counted(1'002'030, "GPU"), "1,002,030 GPUs");
}

TEST(RunText, TellsEveryPartOfAResult) {
  const Scenario scenario = scenario_of(ring_of_1_gb);
  const RunResult result{
      .time = 35ms,
      .algorithm = Algorithm::ring,
      .candidates = {{Algorithm::ring, 35ms}, {Algorithm::tree, {}}},
      .messages = 1120,
      .algbw = 20_GBps,
      .busbw = 35_GBps,
      .timings = {{}},
      .busiest_link = BusiestLink{.link = 7, .bytes = 2_GiB, .utilization = 0.5},
      .trial = 4,
      .trials =
          TimeSummary{9, 36ms, 35ms, 38ms, 40ms, 41ms, 30ms, {34ms, 38ms}, {}, {37ms}, {}, 4, 7},
      .collectives = {{.collective = lone_collective(scenario.workload).value()}},
      .check = {.status = CheckResult::Status::pass,
                .backend = "cpu",
                .elements = 64,
                .total_elements = 2000,
                .rounding = {.squared_error = 1,
                             .squared_exact = 100,
                             .error = -1,
                             .magnitude = 50,
                             .max_relative_error = 0.25}}};
  EXPECT_EQ(run_text(scenario, result, std::array<std::string, 1>{"A verdict."}),
            R"(all_reduce of 1 GB fp32 (sum) on 8 ranks, by ring

A verdict.

  cluster           8 GPUs, ecmp routing
  library           ideal
  time              35 ms (median of 9 trials: trial 4)
  trials            mean 36 ms (95% confidence: 34 ms to 38 ms)
                    p50  35 ms
                    p90  38 ms (95% confidence: at least 37 ms)
                    p99  40 ms
                    max  41 ms, in trial 7
  bandwidth         algbw 20 GB/s, busbw 35 GB/s
  messages          1,120
  busiest link      leaf -> g3: 2 GiB, 50.0% of its 50 GB/s
  data check        passed: a sample of 64 of 2,000 elements, on cpu
  rounding          an L2 error of 0.1 against float64, with a bias of -0.02
                    the worst element is off by 0.25 of itself
  auto weighed      ring              35 ms
                    tree              slower
)");
}

TEST(RunReports, ShowAFailedCheck) {
  const auto scenario = scenario_of(ring_of_1_gb);
  RunResult result = run_scenario(scenario, {.check = {CheckMode::off}});
  result.check = {.status = CheckResult::Status::fail, .failure = "rank 2"};
  EXPECT_THAT(run_text(scenario, result, {}), HasSubstr("FAILED: rank 2"));
  EXPECT_THAT(json_document(run_json(scenario, result)),
              AllOf(HasSubstr(R"("status": "fail")"), HasSubstr(R"("failure": "rank 2")")));
}

TEST(OutputFile, ReplacesAFileThroughItsLinkAndLeavesNoDraft) {
  const ScratchFolder folder;
  std::filesystem::create_symlink(folder.write("real", "old"), folder.path("link"));
  OutputFile{folder.path("link")}.write("new");
  EXPECT_EQ(folder.read("real"), "new");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator{folder.path("")}, {}), 2);
}

TEST(OutputFile, KeepsPermissionsAndALinkToANewFile) {
  namespace fs = std::filesystem;
  const ScratchFolder folder;
  fs::create_symlink("real", folder.path("link"));
  const OutputFile file{folder.path("link")};
  file.write("first");
  EXPECT_EQ(folder.read("real"), "first");
  fs::permissions(folder.path("real"), fs::perms::owner_all);
  file.write("second");
  EXPECT_EQ(fs::status(folder.path("real")).permissions(), fs::perms::owner_all);
}

TEST(OutputFile, AddsToTheFileThatHoldsStandardOutput) {
  testing::internal::CaptureStdout();
  std::cout << "summary, " << std::flush;
  OutputFile{"/dev/stdout"}.write("table");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "summary, table");
}

TEST(OutputFile, RefusesFoldersAtOnce) {
  const ScratchFolder folder;
  EXPECT_THROW((OutputFile{folder.path(".")}), WriteFailure);
  EXPECT_THROW((OutputFile{folder.path("absent/out")}), WriteFailure);
}

TEST(OutputFile, ReportsAWriteThatFails) {
  const ScratchFolder folder;
  folder.write("sub/out", "old");
  const OutputFile file{folder.path("sub/out")};
  std::filesystem::remove_all(folder.path("sub"));
  EXPECT_THROW(file.write("new"), WriteFailure);
}

}  // namespace

}  // namespace collsim
