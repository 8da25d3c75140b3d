#include <sched.h>
#include <thread>
#include "api/common_options.hpp"
#include "tests/cli/sweep_support.hpp"

namespace collsim {
namespace {

using testing::AllOf;
using testing::HasSubstr;

ProgramOutcome sweep_ring(const std::string& sweep, std::vector<std::string> flags = {}) {
  flags.emplace_back("--json");
  return call_on("sweep", swept_ring + "sweep: " + sweep, flags);
}

TEST(Sweep, GoesThroughTheGridWithTheLastKeyFastest) {
  EXPECT_THAT(sweep_ring("{cluster.nodes: [2, 8], cluster.network.bandwidth: [25 GB/s, 50 GB/s]}"),
              times_are({0.04, 0.02, 0.07, 0.035}));
  EXPECT_THAT(sweep_ring("{cluster: {nodes: [2, 2, 4]}}"), times_are({0.02, 0.02, 0.03}));
}

TEST(Sweep, WritesOutRangesOfEveryKind) {
  const auto values = [](const std::string& key, const std::string& range) {
    return column_of(sweep_ring("{" + key + ": " + range + "}"), "/set/" + key).dump();
  };
  EXPECT_EQ(values("cluster.nodes", "{from: 2, to: 9, step: 3}"), "[2,5,8]");
  EXPECT_EQ(values("collective.size", "{from: 256, to: 1G, times: 2048}"),
            R"(["256 B","512 KiB","1 GiB"])");
  EXPECT_EQ(values("cluster.network.latency", "{from: 0, to: 0.3 us, step: 100 ns}"),
            R"(["0 us","0.1 us","0.2 us","0.3 us"])");
  EXPECT_EQ(values("cluster.network.bandwidth", "{from: 200 Gb/s, to: 100 GB/s, times: 2}"),
            R"(["200 Gb/s","400 Gb/s","800 Gb/s"])");
  EXPECT_EQ(values("cluster.network.oversubscription", "{from: '1:1', to: '3:1', step: 1}"),
            R"(["1:1","2:1","3:1"])");
  EXPECT_EQ(values("prices.gpu.cost", "{from: $20k, to: 30k, step: 5000}"), "[20000,25000,30000]");
  EXPECT_EQ(values("prices.gpu.power", "{from: 500 W, to: 1 kW, times: 2}"),
            R"(["500 W","1000 W"])");
}

TEST(Sweep, MovesKeysTogether) {
  EXPECT_THAT(sweep_ring("{together: {cluster.nodes: [2, 4], collective.size: [1 GB, 2 GB]}}"),
              times_are({0.02, 0.06}));
}

TEST(Sweep, TakesNamedClustersAndChangesKeysWithinThem) {
  const ScratchFolder folder;
  folder.write("in/pod.yaml", eight_gpus);
  const auto file = folder.write("in/s.yaml", swept_ring + R"(sweep:
  cluster.links.0.bandwidth: [25 GB/s]
  cluster:
    named:
      pod: pod.yaml
      pair: {gpus: [a, b], links: [{between: [a, b], bandwidth: 1 GB/s}]}
)");
  const auto outcome = call_program({"sweep", file, "--json"});
  EXPECT_THAT(outcome, times_are({0.07, 0.04}));
  EXPECT_EQ(column_of(outcome, "/set/cluster").dump(), R"(["pod","pair"])");
  EXPECT_EQ(call_program({"sweep", file, "--csv", folder.path("in/pod.yaml")}).status, 2);
}

// Each of the two steps of a ring on two ranks crosses two cables.
TEST(Sweep, FindsSweptSamplesBesideTheScenario) {
  const ScratchFolder folder;
  folder.write("in/calm.txt", "0 ms\n");
  folder.write("in/late.txt", "1 ms\n");
  const auto file = folder.write("in/s.yaml", swept_ring + R"(sweep:
  cluster.nodes: [2]
  cluster.network.jitter.samples: [calm.txt, late.txt]
)");
  EXPECT_THAT(call_program({"sweep", file, "--json"}), times_are({0.02, 0.024}));
}

TEST(Sweep, TakesNullForWithout) {
  EXPECT_THAT(sweep_ring("{faults: [null, {rank: 0-7, delay: 5 ms}]}"), times_are({0.035, 0.04}));
}

TEST(Sweep, LetsTheCommandLineChangeAnAxis) {
  EXPECT_THAT(sweep_ring("{cluster.nodes: [2, 8]}", {"--set", "cluster.nodes=4"}),
              times_are({0.03}));
  EXPECT_THAT(sweep_ring("{cluster.nodes: [2, 8]}", {"--set", "sweep.cluster.nodes=[4, 2]"}),
              times_are({0.03, 0.02}));
}

TEST(Sweep, ListsPointsThatCannotRunWithTheirReasons) {
  const auto outcome = sweep_ring(
      "{together: {cluster.nodes: [0, 2, 2, 2], collective.algorithm: [ring, sharp, ring, ring],"
      " faults: [null, null, {switch: leaf0, down: true}, null]}}");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(column_of(outcome, "/status").dump(), R"(["refused","refused","unfinished","done"])");
  EXPECT_THAT(column_of(outcome, "/reason")[0].dump(), HasSubstr("'nodes' must be"));
  EXPECT_TRUE(column_of(outcome, "/time_s")[0].is_null());
  EXPECT_THAT(outcome.err, HasSubstr("3 of 4 points"));
}

TEST(Sweep, RefusesBadSweepsAtTheirPlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{cluster.nodse: [2, 4]}", "did you mean 'nodes'"},
      {"{cluster.nodes: []}", "has no values"},
      {"[2, 4]", "must be a mapping"},
      {"{seed: {from: 1, to: 1e15, step: 1}}", "--max-points"},
      {"{seed: {from: 1, to: 400, step: 1}, trials: {from: 1, to: 400, step: 1}}", "160000 points"},
      {"{seed: {from: 1, to: 8, times: 1}}", "never end"},
      {"{seed: {from: 0, to: 8, times: 2}}", "above zero"},
      {"{seed: {from: 8, to: 1, step: 1}}", "no less than"},
      {"{together: {seed: [1, 2], trials: [1]}}", "equally many"},
      {"{cluster.nodes: [2], cluster: {nodes: [4]}}", "swept already"},
      {"{plan.minimize: [cost]}", "cannot be swept"}};
  for (const auto& [sweep, complaint] : cases) {
    const auto outcome = sweep_ring(sweep);
    EXPECT_EQ(outcome.status, 2) << sweep;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("s.yaml:5:"), HasSubstr(complaint)));
  }
  EXPECT_EQ(sweep_ring("{seed: [1, 2, 3]}", {"--max-points", "2"}).status, 2);
  EXPECT_EQ(sweep_ring("{seed: [1, 2, 3]}", {"--max-points", "3"}).status, 0);
}

TEST(Sweep, KeepsTextAsTextInASpreadsheet) {
  const ScratchFolder folder;
  sweep_ring(R"({seed: {named: {"=1+1": 1, 'a,"b"': 2, "2:1": 3, "@x": 4, -5: 5}}})",
             {"--csv", folder.path("t.csv")});
  EXPECT_THAT(folder.read("t.csv"),
              AllOf(testing::StartsWith("seed,status,time_s,"), HasSubstr("\n'=1+1,done,0.035,"),
                    HasSubstr("\n\"a,\"\"b\"\"\",done"), HasSubstr("\n'2:1,done"),
                    HasSubstr("\n'@x,done"), HasSubstr("\n'-5,done")));
}

TEST(Sweep, GivesTheSameOnAnyNumberOfThreads) {
  const auto alone = call_on("sweep", jittery_sweep, {"--json", "--threads", "1"});
  EXPECT_EQ(alone.status, 0);
  EXPECT_EQ(call_on("sweep", jittery_sweep, {"--json", "--threads", "5"}).out, alone.out);
}

TEST(Sweep, StopsWhenAsked) {
  const ScratchFolder folder;
  Monitor monitor{.stop = true};
  std::ostringstream text;
  EXPECT_EQ(run_program({"sweep", folder.write("s.yaml", jittery_sweep)}, {&text, &text, &monitor}),
            130);
}

// A ring takes 2 (N - 1) steps and a tree about 2 log N, so a tree is ahead on small messages.
TEST(Sweep, RunsTheStudyOfAlgorithmsWhole) {
  const auto outcome = call_program({"sweep", "configs/examples/study-algorithms.yaml", "--json"});
  EXPECT_EQ(outcome.err, "");
  const auto times = column_of(outcome, "/time_s").get<std::vector<double>>();
  ASSERT_EQ(times.size(), 3U * 4 * 3);
  for (const std::size_t smallest : {0, 12, 24}) EXPECT_GT(times[smallest], times[smallest + 1]);
  EXPECT_NEAR(times[24] / times[12], 2047.0 / 255, 0.4);
}

TEST(Sweep, IsIgnoredByRun) {
  const auto outcome = call_on("run", swept_ring + "sweep: 1\nplan: 2\nprices: no.yaml");
  EXPECT_THAT(outcome.out, HasSubstr("35 ms"));
}

TEST(Sweep, RunsTrialsOfARandomPointUnlessItSetsThem) {
  const std::string sweep = swept_ring + "sweep: {cluster.network.jitter: [0, 1 ms]}\n";
  const auto outcome = call_on("sweep", sweep, {"--json"});
  EXPECT_EQ(column_of(outcome, "/trial_count"), nlohmann::json({1, 9}));
  EXPECT_LT(column_of(outcome, "/min_s")[1], column_of(outcome, "/time_s")[1]);
  EXPECT_THAT(call_on("sweep", sweep).out, testing::HasSubstr("in 9 trials"));
  EXPECT_EQ(column_of(call_on("sweep", sweep + "trials: 1\n", {"--json"}), "/trial_count"),
            nlohmann::json({1, 1}));
}

TEST(Sweep, KeepsNamesAsTheyAreWritten) {
  const ScratchFolder folder;
  const auto outcome = call_on(
      "sweep", swept_ring + R"(sweep: {cluster.nodes: {named: {"1.10": 2, "1e3": 3, "true": 4}}})",
      {"--json", "--csv", folder.path("p.csv")});
  EXPECT_EQ(column_of(outcome, "/set/cluster.nodes"), nlohmann::json({"1.10", "1e3", "true"}));
  for (const auto* cell : {"\n'1.10,", "\n'1e3,", "\n'true,"})
    EXPECT_THAT(folder.read("p.csv"), testing::HasSubstr(cell));
}

TEST(Sweep, IsNoMpiJobInASlurmShell) {
  const ScratchFolder folder;
  const std::string command = "SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1 " COLLSIM_PROGRAM " sweep " +
                              folder.write("s.yaml", jittery_sweep) + " >" + folder.path("out");
  // NOLINTNEXTLINE(bugprone-command-processor): the shell gives the program its environment.
  EXPECT_EQ(std::system(command.c_str()), 0);
}

TEST(Machine, CountsOnlyTheCoresOfTheAffinityMask) {
  std::jthread{[] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    EXPECT_EQ(usable_cores(), 1);
  }}.join();
}

TEST(Sweep, ShowsAndSortsByAnyFigureOfARun) {
  const std::string sweep = swept_ring + "sweep: {cluster.nodes: [4, 2]}\n";
  const auto table =
      call_on("sweep", sweep, {"--show", "busiest_link.bytes", "--sort", "messages"});
  EXPECT_THAT(table.out,
              testing::ContainsRegex("busiest_link.bytes\n  2 .* 1 GB\n  4 .* 1.5 GB\n"));
  EXPECT_EQ(column_of(call_on("sweep", sweep, {"--json"}), "/busiest_link/bytes"),
            nlohmann::json({1'500'000'000, 1'000'000'000}));
  EXPECT_THAT(call_on("sweep", sweep, {"--show", "mesages"}).err,
              testing::HasSubstr("did you mean 'messages'"));
}

}  // namespace
}  // namespace collsim
