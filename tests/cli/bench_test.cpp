#include <nlohmann/json.hpp>

#include "configs/document/input_files.hpp"
#include "tests/cli/support.hpp"
#include "tests/configs/log_support.hpp"

namespace collsim {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string ring_of_eight = eight_gpus + "collective: {algorithm: ring}\n";

template <typename Value>
std::vector<Value> bench_column(const std::string& key, const std::vector<std::string>& flags,
                                const std::string& yaml = eight_gpus) {
  std::vector<Value> values;
  const auto result = json_of("bench", yaml, flags);
  for (const auto& row : result.at("rows")) values.push_back(row.at(key));
  return values;
}

std::vector<long> bench_sizes(const std::vector<std::string>& flags) {
  return bench_column<long>("size_bytes", flags);
}

TEST(Bench, PrintsTheTableOfNcclTests) {
  // 2 (7/8) GB at 50 GB/s is 35 ms.
  const auto outcome = call_on("bench", ring_of_eight, {"--sizes", "1GB", "-d", "half"});
  EXPECT_THAT(
      outcome.out,
      AllOf(HasSubstr(
                "\n  1000000000     500000000      half     sum      -1  35000.0   28.57   50.00"
                "       0  35000.0   28.57   50.00       0\n"),
            HasSubstr("\n# Avg bus bandwidth    : 50\n"), HasSubstr("\n# ring: 1 GB\n")));
  EXPECT_EQ(std::ranges::count_if(split_at(outcome.out, '\n'),
                                  [](auto line) { return !line.empty() && line[0] != '#'; }),
            1);
}

TEST(Bench, StepsThroughSizesAsNcclTestsDoes) {
  EXPECT_THAT(bench_sizes({}), ElementsAre(32 << 20));
  EXPECT_THAT(bench_sizes({"-b", "8", "-e", "1k", "-f", "4", "-i", "1"}),
              ElementsAre(8, 32, 128, 512));
  EXPECT_THAT(bench_sizes({"--minbytes=1M", "--maxbytes", "3M"}),
              ElementsAre(1 << 20, 2 << 20, 3 << 20));
  EXPECT_THAT(bench_sizes({"-b0", "-e", "12", "-i", "6"}), ElementsAre(0, 4, 12));
  // Eight shards of a multiple of 16 bytes.
  EXPECT_THAT(bench_sizes({"--collective", "all_gather_perf", "-b", "64", "-e", "600", "-f", "3"}),
              ElementsAre(0, 128, 512));
  EXPECT_THAT(bench_sizes({"--collective", "alltoall", "--sizes", "1000,32"}),
              ElementsAre(896, 32));
  EXPECT_THAT(bench_column<long>("count", {"--collective", "reduce_scatter", "--sizes", "1K"}),
              ElementsAre(32));
}

TEST(Bench, AllMeansEveryValueThatApplies) {
  EXPECT_EQ(bench_sizes({"--sizes", "64", "-d", "all", "-o", "all", "-r", "all"}).size(), 12 * 5);
  EXPECT_THAT(bench_column<int>(
                  "root", {"--sizes", "64", "--collective", "bcast", "-o", "all", "-r", "-1"}),
              ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
}

TEST(Bench, TakesDefaultsFromTheCollective) {
  const auto result = json_of("bench",
                              eight_gpus +
                                  "collective: {op: reduce, algorithm: naive, shape: [4, 8], "
                                  "dtype: bf16, ranks: 2-4, root: 1}",
                              {});
  const auto& row = result["rows"][0];
  EXPECT_EQ(result["ranks"], 3);
  EXPECT_EQ(row["size_bytes"], 64);
  EXPECT_EQ(row["algorithm"], "naive");
  EXPECT_EQ(row["root"], 1);
}

TEST(Bench, BackToBackIterationsHideARootedPipelinesFill) {
  // Four pieces of 0.25 ms go along a chain of four, whose ranks end after 1, 1.25, 1.5 and 1.5 ms.
  // Each further iteration adds only the 1.25 ms in which a rank in the middle receives and sends.
  const auto chain = eight_gpus + "collective: {op: broadcast, algorithm: ring, ranks: 0-3}";
  const auto time = [&](const char* iterations) {
    return bench_column<double>("time_s", {"--sizes", "50MB", "-n", iterations}, chain).at(0);
  };
  EXPECT_NEAR(time("1"), 1.3125e-3, 1e-12);
  EXPECT_NEAR(time("20"), (1.3125e-3 + 19 * 1.25e-3) / 20, 1e-12);
}

TEST(Bench, AveragesAFaultOverTheIterations) {
  // Only the first of ten iterations starts 10 ms late.
  const auto late = ring_of_eight + "faults: [{rank: 0-7, delay: 10 ms, duration: 1 ms}]";
  EXPECT_NEAR(bench_column<double>("time_s", {"--sizes", "1GB", "-n", "10"}, late).at(0), 0.036,
              1e-9);
}

TEST(Bench, ChecksFewRowsUnlessAsked) {
  const auto checks = [](std::vector<std::string> flags) {
    flags.insert(flags.end(), {"--sizes", "0,64,128,256"});
    return bench_column<std::string>("check", flags);
  };
  EXPECT_THAT(checks({}), ElementsAre("off", "pass", "off", "pass"));
  EXPECT_THAT(checks({"-c", "1"}), testing::Each("pass"));
  EXPECT_THAT(checks({"-c", "0"}), testing::Each("off"));
}

TEST(Bench, GivesTheSameBytesOnAnyThreads) {
  const auto on = [](const char* threads) {
    return call_on("bench", eight_gpus,
                   {"-b", "8", "-e", "1M", "-f", "8", "--json", "--set",
                    "cluster.links.0.jitter=1us", "-n", "3", "--threads", threads})
        .out;
  };
  EXPECT_THAT(on("1"), AllOf(HasSubstr("time_s"), on("5")));
}

TEST(Bench, OneThreadLaunchesItsGpusInTurn) {
  const std::string node =
      "cluster: {nodes: 1, node: dgx-h100}\nlibrary: {gpu: {launch_per_gpu: 1 ms}}";
  EXPECT_NEAR(bench_column<double>("time_s", {"--sizes", "8", "-g", "8"}, node).at(0), 8e-3, 1e-4);
}

TEST(Bench, SaysWhereALogFallsShort) {
  // The ring should take 35 us a megabyte.
  const ScratchFolder folder;
  const auto log =
      folder.write("t.log", rank_list(8, 1) + log_header + all_reduce_row(1'000'000, 35, 8) +
                                all_reduce_row(1'000'000'000, 70'000, 8));
  EXPECT_THAT(call_on("bench", ring_of_eight, {"--against", log}).out,
              AllOf(HasSubstr("70000.00    35000.00    2.00     25.00      50.00  ring"),
                    HasSubstr("from 128 MiB up, the cluster reaches 50% of the bandwidth"),
                    testing::Not(HasSubstr("below 1 MiB"))));
  const auto bands = json_of("bench", ring_of_eight, {"--against", log})["tables"][0]["bands"];
  EXPECT_EQ(bands[0]["falls_short"], false);
  EXPECT_EQ(bands[1]["falls_short"], true);
}

// CoreWeave's published reference times for one rack, under NCCL 2.26.
TEST(Bench, PassesAVendorsReferenceRunAndNotOneAQuarterSlower) {
  const ScratchFolder folder;
  const auto status_at = [&](double factor) {
    const auto log =
        folder.write("t.log", log_header + all_reduce_row(1L << 30, 3108.8 * factor, 72) +
                                  all_reduce_row(1L << 32, 10094 * factor, 72) +
                                  all_reduce_row(1L << 33, 20299 * factor, 72));
    return json_of(
        "bench", "cluster: {nodes: 18, node: gb200-nvl72}\nlibrary: {name: nccl, version: '2.26'}",
        {"--against", log, "-c", "0"})["tables"][0]["status"];
  };
  EXPECT_EQ(status_at(1), "healthy");
  EXPECT_EQ(status_at(1.25), "slow");
}

TEST(Bench, ReadsItsOwnTablesBack) {
  const ScratchFolder folder;
  const std::string pod =
      "cluster: {nodes: 2, node: dgx-h100, network: {type: fat_tree, bandwidth: 400 Gb/s}}";
  for (const auto op : operation_names) {
    const auto table =
        call_on("bench", pod, {"--collective", std::string{op}, "--sizes", "8,1K,4M", "-c", "0"});
    const auto result = json_of(
        "bench", pod,
        {"--against", folder.write("t.log", table.out), "-c", "0", "--set", "cluster.nodes=5"});
    EXPECT_EQ(result["op"], op);
    ASSERT_EQ(result["rows"].size(), 3);
    for (const auto& row : result["rows"]) {
      EXPECT_NEAR(row["time_s"], row["measured_s"], 0.006e-6) << op;
    }
  }
}

TEST(Bench, RefusesFlagsThatMakeNoTable) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"-e", "1M"}, "above the last"},
      {{"-b", "0", "-f", "2"}, "never grow"},
      {{"-b", "0", "-i", "0"}, "never grow"},
      {{"-b", "1", "-e", "1T", "-i", "1"}, "limit of 100000"},
      {{"--sizes", "8", "-b", "8"}, "cannot go together"},
      {{"--sizes", "8,,16"}, "size"},
      {{"-d", "flaot"}, "flaot"},
      {{"-r", "8"}, "7"},
      {{"-Q"}, "unknown flag"},
      {{"--table", "1"}, "--against"},
      {{"--against", "t.log", "-b", "8"}, "the log gives the rows"},
      {{"--against", "no-such.log"}, "cannot read"}};
  for (const auto& [flags, message] : cases) {
    const auto outcome = call_on("bench", eight_gpus, flags);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(BenchCommand, ReturnsAtOnceFromARowWithoutElements) {
  const auto outcome =
      call_on("bench",
              "cluster: {nodes: 8, node: dgx-h100, network: {type: fat_tree, bandwidth: 400 Gb/s}}",
              {"--collective", "all_gather", "-b", "8", "-e", "8", "--json"});
  EXPECT_NEAR(nlohmann::json::parse(outcome.out)["rows"][0]["time_s"].get<double>(), 0.2e-6, 1e-9);
}

// A ring of eight takes 2 x 7/8 x 20 ms for a gigabyte.
TEST(BenchCommand, ExitsWithOneForASlowClusterIfAsked) {
  const auto status_of = [](const std::string& log, std::vector<std::string> flags) {
    const ScratchFolder folder;
    flags.insert(flags.end(),
                 {"--collective", "all_reduce", "--against", folder.write("log.csv", log)});
    return call_on("bench", eight_gpus + "collective: {op: all_reduce, algorithm: ring, size: 8}",
                   flags)
        .status;
  };
  EXPECT_EQ(status_of("size,time\n1000000000,35000\n", {"--fail-if-slow"}), 0);
  EXPECT_EQ(status_of("size,time\n1000000000,70000\n", {"--fail-if-slow"}), 1);
  EXPECT_EQ(status_of("size,time\n1000000000,70000\n", {}), 0);
  EXPECT_EQ(status_of(std::string{"size,time\0\n1000000000,70000\n", 28}, {"--fail-if-slow"}), 1);
  std::string chatty = "size,time\n";
  while (chatty.size() < largest_text_file)
    chatty += "host:1:2 [0] NCCL INFO " + std::string(4000, 'x') + '\n';
  EXPECT_EQ(status_of(chatty + "1000000000,70000\n", {"--fail-if-slow"}), 1);
}

TEST(BenchFlags, OneWithoutEffectStillNeedsANumber) {
  EXPECT_EQ(call_on("bench", ring_of_1_gb, {"-p", "1"}).status, 0);
  EXPECT_EQ(call_on("bench", ring_of_1_gb, {"-p", "abc"}).status, 2);
}

}  // namespace
}  // namespace collsim
