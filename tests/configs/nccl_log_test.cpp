#include "configs/logs/nccl_log.hpp"

#include "configs/bench_reader.hpp"
#include "tests/configs/log_support.hpp"
#include "tests/configs/support.hpp"

namespace collsim {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// On four ranks, busbw is 1.5 times algbw.
const std::string small_row =
    "  1024  256  float  sum  -1  20.48  0.05  0.08  0  20.00  0.05  0.08  0\n";
const std::string large_row =
    "  1000000000  250000000  float  sum  -1  10000  100.00  150.00  0  10001  99.99  149.99  0\n";
const std::string two_rows = small_row + large_row;

struct LogOutcome {
  std::vector<LoggedRun> runs;
  std::string warnings;
};

LogOutcome read_log(const std::string& text, const LogSelection& selection = {}) {
  const ScratchFolder folder;
  ParseContext context;
  LogOutcome outcome{read_nccl_log(folder.write("t.log", text), selection, context)};
  for (const auto& warning : context.warnings) outcome.warnings += to_text(warning, "warning");
  return outcome;
}

std::string log_error(const std::string& text, const LogSelection& selection = {}) {
  return complaint_of([&] { read_log(text, selection); });
}

std::string prefixed(const std::string& prefix, const std::string& text) {
  std::string result;
  for (const auto line : split_at(text, '\n')) result += prefix + std::string{line} + '\n';
  return result;
}

void expect_the_two_rows(const std::string& text, const LogSelection& selection = {}) {
  SCOPED_TRACE(text);
  const auto [runs, warnings] = read_log(text, selection);
  EXPECT_EQ(warnings, "");
  ASSERT_EQ(runs.size(), 1);
  EXPECT_EQ(runs[0].op, Operation::all_reduce);
  EXPECT_TRUE(runs[0].ranks.allows(4));
  ASSERT_EQ(runs[0].cases.size(), 2);
  EXPECT_EQ(runs[0].cases[0].size, 1_KiB);
  EXPECT_DOUBLE_EQ(runs[0].cases[0].measured->count(), 20.48e-6);
  EXPECT_EQ(runs[0].cases[1].size.count, 1'000'000'000);
  EXPECT_DOUBLE_EQ(runs[0].cases[1].measured->count(), 0.01);
}

TEST(NcclLog, ReadsWhatTheHeadingSays) {
  const auto run = read_log(
                       "# Collective test starting: all_reduce_perf_mpi\n"
                       "# nThread 1 nGpus 2 minBytes 8 maxBytes 9 step: 2(factor) warmup iters: 5 "
                       "iters: 50 agg iters: 1\n" +
                       rank_list(2, 2) + log_header + two_rows)
                       .runs.at(0);
  EXPECT_EQ(run.ranks.fewest, 4);
  EXPECT_EQ(run.ranks.most, 4);
  EXPECT_EQ(run.nodes, 2);
  EXPECT_EQ(run.gpus_per_thread, 2);
  EXPECT_EQ(run.iterations, 50);
  EXPECT_EQ(run.gpus, std::set<std::string>{"NVIDIA H100"});
}

TEST(NcclLog, ReadsTablesHoweverTheyWereLaunchedOrPasted) {
  const auto whole = rank_list(2, 2) + log_header + two_rows;
  for (const auto* prefix :
       {"", "[1,0]<stdout>:", " 0: ", "2031-01-02T03:04:05Z pod-0 | ", "\x1B[0m"}) {
    expect_the_two_rows(prefixed(prefix, whole));
  }
  expect_the_two_rows("$ sweep the size and time it\n" + two_rows);
  expect_the_two_rows(log_header.substr(1) + two_rows + "Avg bus bandwidth : 75\n1 2 3 4\n");
  expect_the_two_rows(
      "# size count type redop time algbw busbw error time algbw busbw error\n"
      "1024 256 float sum 20.48 0.05 0.08 2e-07 20.0 0.05 0.08 N/A\n"
      "1000000000 250000000 float sum 10000 100.00 150.00 0e+00 1 1 1 N/A\n");
}

TEST(NcclLog, ReadsSpreadsheets) {
  const LogSelection named{.op = Operation::all_reduce};
  expect_the_two_rows("size,root,time\n1024,\u22121,20.48\n1000000000,-1,10000\n", named);
  expect_the_two_rows("size,time\n1024,20.48\n1000000000,10000\n", named);
  expect_the_two_rows("Pod 3\n\nTime (us);Size (B)\n20,48;1.024\n;\n10000;1.000.000.000\n", named);
  expect_the_two_rows("run,size,time\na,\"1,024\",20.48\nb,1E+09,\"10,000\"\n", named);
  expect_the_two_rows("size\ttime (us)\n1024\t20.48\n1000000000\t10000\n", named);
  expect_the_two_rows("| size | time |\n|--|--|\n| 1024 | 20.48 |\n| 1000000000 | 10000 |\n",
                      named);
}

TEST(NcclLog, MendsRowsThatOtherOutputCuts) {
  // The hosts' names begin with a digit, which must not join the cell before it.
  const std::string info = "7host1:41:42 [0] NCCL INFO Channel 00/0 : 3[1] -> 0[0] size 8 time 9\n";
  const auto heading = rank_list(2, 2) + log_header + info;
  expect_the_two_rows(heading + "1024 256 float sum -1" + info + info + "20.48 0.05 0.08 0" + info +
                      "20.00 0.05 0.08 0\n" + large_row);
  expect_the_two_rows(heading + "1024 256 float sum -1[1700000000.1] UCX WARN slow\n" +
                      "20.48 0.05 0.08 0 20.00 0.05 0.08 0\n" + large_row);
}

TEST(NcclLog, NamesEveryRowThatItLeavesOut) {
  for (const auto* damaged : {"20\n", "2048 512 float sum -1\n", "2048 512 float sum -1 21\n",
                              "2048 512 fl@at sum -1 21.0 0.10 0.15 0 21.0 0.10 0.15 0\n",
                              "2048 512 float sum -1 nan 0.10 0.15 0 21.0 0.10 0.15 0\n"}) {
    const auto [runs, warnings] = read_log(log_header + two_rows + damaged);
    EXPECT_EQ(runs.at(0).cases.size(), 2);
    EXPECT_THAT(warnings, AllOf(HasSubstr("t.log:5:"), HasSubstr("left out"))) << damaged;
  }
  EXPECT_THAT(read_log("8 2 float sum\n" + two_rows).warnings, HasSubstr("t.log:1:"));
  EXPECT_THAT(log_error(log_header + "1000000 250000 float sum -1 0.1 10.00 15.00 0\n"),
              AllOf(HasSubstr("t.log:3:"), HasSubstr("algbw is 10")));
  EXPECT_THAT(log_error("size,time\n8,0\n"), HasSubstr("time is zero"));
  EXPECT_THAT(log_error("size,time_ms\n8,1\n"), HasSubstr("no rows"));
}

TEST(NcclLog, InfersRanksFromTheBandwidths) {
  for (const int ranks : {3, 4, 16, 100}) {
    const auto found = read_log(all_reduce_row(1L << 33, 30000, ranks)).runs.at(0).ranks;
    EXPECT_EQ(found.fewest, ranks);
    EXPECT_EQ(found.most, ranks);
  }
  const auto many = read_log(all_reduce_row(1L << 33, 30000, 4096)).runs.at(0).ranks;
  EXPECT_TRUE(many.allows(4096) && many.allows(4000) && !many.allows(2048));
}

TEST(NcclLog, AsksForTheCollectiveWhereSeveralFit) {
  const auto gathered = log_header + "4000000 250000 float none -1 100.0 40.00 30.00 0\n";
  EXPECT_THAT(log_error(gathered),
              AllOf(HasSubstr("all_gather, all_to_all"), HasSubstr("--collective")));
  EXPECT_EQ(read_log(gathered, {.op = Operation::all_to_all}).runs.at(0).ranks.most, 4);
  EXPECT_EQ(read_log("+ ./alltoall_perf -b 8\n" + gathered).runs.at(0).op, Operation::all_to_all);
  EXPECT_THAT(log_error(gathered, {.op = Operation::all_reduce}), HasSubstr("no table here is of"));
  // The rows outweigh a command line that cannot have printed them.
  expect_the_two_rows("+ ls alltoall_perf\n" + log_header + two_rows);
}

TEST(NcclLog, KeepsTablesApart) {
  const auto table = [](const std::string& program, int nodes) {
    return "# Collective test starting: " + program + "\n" + rank_list(nodes, 4) + log_header +
           all_reduce_row(1 << 30, 9000, 4 * nodes) + "# Avg bus bandwidth : 1\n";
  };
  const auto text =
      table("all_reduce_perf", 1) + table("hypercube_perf", 1) + table("all_reduce_perf", 2);
  const auto [runs, warnings] = read_log(text);
  ASSERT_EQ(runs.size(), 2);
  EXPECT_EQ(runs[0].nodes, 1);
  EXPECT_EQ(runs[1].nodes, 2);
  EXPECT_THAT(warnings, HasSubstr("'hypercube_perf' is left out"));
  EXPECT_EQ(read_log(text, {.table = 3}).runs.at(0).nodes, 2);
  EXPECT_THAT(log_error(text, {.table = 4}), HasSubstr("no table 4"));
}

TEST(NcclLog, TwoJobsSideBySideAreNotOneOfTwiceTheSize) {
  const auto [runs, warnings] =
      read_log(rank_list(1, 4) + rank_list(1, 4) + log_header + small_row + log_header + small_row +
               large_row + large_row);
  ASSERT_EQ(runs.size(), 1);
  EXPECT_EQ(runs[0].nodes, 1);
  EXPECT_EQ(runs[0].ranks.most, 4);
  EXPECT_EQ(runs[0].cases.size(), 4);
  EXPECT_THAT(warnings, HasSubstr("sizes repeat"));
}

TEST(NcclLog, GivesTheScenarioItsShape) {
  ParseContext context;
  const auto own =
      read_bench(document_of("cluster: {nodes: 8, node: dgx-h100, network: {type: fat_tree, "
                             "bandwidth: 400 Gb/s}}\ncollective: {ranks: 16-31, root: 9}"),
                 context);
  context.warnings.clear();
  const auto replay = [&](const std::string& text) {
    return bench_of_log(read_log(text).runs.at(0), own, context).bench;
  };
  const auto listed = replay(rank_list(2, 2) + log_header + two_rows);
  EXPECT_EQ(listed.scenario.cluster->nodes.size(), 2);
  EXPECT_EQ(listed.collective().rank_count(), 4);
  EXPECT_TRUE(context.warnings.empty());

  EXPECT_EQ(replay(all_reduce_row(1L << 33, 30000, 24)).scenario.cluster->nodes.size(), 3);
  EXPECT_THAT(context.warnings.at(0).problem, HasSubstr("3 x 8 GPUs"));
  EXPECT_EQ(replay(all_reduce_row(1L << 33, 30000, 16)).collective().ranks.front(), 16);
  EXPECT_THAT(complaint_of([&] { replay(all_reduce_row(1L << 33, 30000, 12)); }),
              HasSubstr("do not fill"));
  EXPECT_THAT(complaint_of([&] { replay(all_reduce_row(1L << 33, 30000, 4096)); }),
              HasSubstr("--set cluster.nodes="));
}

}  // namespace
}  // namespace collsim
