#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;

std::string without_blanks(std::string text) {
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
  return text;
}

/// `ring_of_1_gb` takes 2 * 7/8 * 1 GB / 50 GB/s = 35 ms.
class Diagnose : public testing::Test {
 protected:
  ProgramOutcome diagnose(const std::string& timings) {
    return call_program({"diagnose", scenario, folder.write("t.csv", timings), "--json", "-o",
                         folder.path("replay.yaml")});
  }

  std::string suspects_after(const std::string& faults) {
    call_program({"run", scenario, "--check=off", "--set", "faults=" + faults, "--timings",
                  folder.path("t.csv")});
    return without_blanks(diagnose(folder.read("t.csv")).out);
  }

  ScratchFolder folder;
  std::string scenario = folder.write("s.yaml", ring_of_1_gb);
};

TEST_F(Diagnose, AccusesNobodyInAHealthyRun) {
  EXPECT_THAT(suspects_after("[]"), HasSubstr(R"("verdict":"healthy","suspects":[])"));
}

TEST_F(Diagnose, FindsSeveralLateRanks) {
  suspects_after("[{rank: 3, delay: 2 ms}, {rank: 6, delay: 5 ms}]");
  EXPECT_THAT(folder.read("replay.yaml"),
              HasSubstr("- {rank: 3, delay: 2 ms}\n  - {rank: 6, delay: 5 ms}\n"));
}

TEST_F(Diagnose, FindsEachSlowLinkOfARing) {
  for (int gpu = 0; gpu < 8; ++gpu) {
    EXPECT_THAT(suspects_after(fmt::format("[{{link: [g{}, leaf], bandwidth: 50%}}]", gpu)),
                HasSubstr(fmt::format(R"("suspects":[{{"link":["g{}","leaf"])", gpu)));
    EXPECT_THAT(folder.read("replay.yaml"), HasSubstr("bandwidth: 50%"));
  }
}

TEST_F(Diagnose, FindsASlowNicUnderNcclsTree) {
  scenario = folder.write("tree.yaml", R"(
cluster:
  nodes: 16
  node: dgx-h100
  network: {type: rail_optimized, bandwidth: 400 Gb/s, latency: 1 us}
  routing: adaptive
collective: {op: all_reduce, algorithm: tree, size: 16 MiB}
)");
  EXPECT_THAT(suspects_after("[{nic: node6.nic7, bandwidth: 23%}]"),
              HasSubstr(R"("suspects":[{"link":["node6.gpu7","leaf7"])"));
}

TEST_F(Diagnose, ReadsTheTableAsPeopleSaveIt) {
  for (const auto* table :
       {"rank,duration_ms\n0,37.5\n3,35\n5,37.5\n",
        "Run 7\n\nEnd (ms);RANK;Start (ms)\n1.037,5;0;1.000\n\n44;3;9\n37,5;5;0\n;total;\n",
        "Rank\tTime [us]\n0\t37,500.0\n3\t35,000.0\n4\tN/A\n5\t37,500.0\n",
        "| rank | time |\n|---|---|\n| 0 | 37.5 ms |\n| 3 | 0.035 s |\n| 5 | 37500 us |\n",
        "rank start_s end_s\n0 1700000000 1700000000.0375\n3 5 5.035\n5 0 0.0375\n"}) {
    EXPECT_EQ(diagnose(table).status, 0) << table;
    EXPECT_THAT(folder.read("replay.yaml"), HasSubstr("{rank: 3, delay: 2.5 ms}")) << table;
  }
}

TEST_F(Diagnose, ReadsATableOfOperations) {
  call_program({"run", scenario, "--check=off", "--set", "faults=[{rank: 3, delay: 2 ms}]", "--ops",
                folder.path("ops.csv")});
  EXPECT_EQ(diagnose(folder.read("ops.csv")).status, 0);
  EXPECT_THAT(folder.read("replay.yaml"), HasSubstr("{rank: 3, delay: 2 ms}"));
}

TEST_F(Diagnose, RefusesABadTableByLine) {
  for (const auto& [table, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"who,when\n1,2\n", "no header"},
           {"rank,optype,start_ts,duration\n0,all-reduce,0,1\n0,compute,1,1\n", "a second kind"},
           {"rank,optype,time\n0,all-reduce,35\n", "has no unit"},
           {"rank,time\n0,35\n", "t.csv:2:1: error: '35' under 'time' has no unit"},
           {"rank,time_ms\n8,35\n", "rank 8 takes no part"},
           {"rank,time_ms\n0,35,5\n", "3 cells"},
           {"rank\ttime_us\n0\t35,000\n", "decimal comma or grouped digits"},
           {"rank,start_s,end_s\n0,2,1\n", "ends before it starts"},
           {"step,rank,time_ms\n1,0,35\n1,0,36\n", "twice"},
           {"\x1f\x8b\x08 cut short", "damaged or cut short"},
           {R"({"traceEvents": [)", "not a whole PyTorch profiler trace"}}) {
    const auto outcome = diagnose(table);
    EXPECT_EQ(outcome.status, 2) << table;
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
}

TEST_F(Diagnose, TakesOnlyTheScenariosCollectiveFromTraces) {
  const auto kernel = [](double start, double duration, int elements) {
    return fmt::format(R"({{"cat": "kernel", "name": "ncclDevKernel_Generic", "ts": {}, "dur": {},
        "args": {{"Collective name": "allreduce", "In msg nelems": {}, "dtype": "Float"}}}})",
                       start, duration, elements);
  };
  std::vector<std::string> words{"diagnose", scenario};
  for (int rank = 0; rank < 8; ++rank) {
    words.push_back(folder.write(
        fmt::format("{}.json", rank),
        fmt::format(
            R"({{"distributedInfo": {{"rank": {}}}, "traceEvents": [{{"ph": "M"}}, {}, {}]}})",
            rank, kernel(1e7 * rank, 9, 16),
            kernel(1e7 * rank + 50, rank == 2 ? 35'000 : 39'000, 250'000'000))));
  }
  EXPECT_THAT(call_program(words).out, HasSubstr("rank 2 (g2) joins 4 ms late"));
  words.insert(words.end(), {"--set", "collective.size=1 MB"});
  EXPECT_THAT(call_program(words).err, HasSubstr("it has all_reduce of 1000000000 B"));
}

TEST_F(Diagnose, CarriesAFileOfSamplesIntoItsScenario) {
  const auto samples =
      folder.write("sub/pings.csv", "probe;Latency (us)\na;1,5\nb;40\nTotal:;41,5\n");
  folder.write("sub/bare.txt", "2\n3\n");
  scenario = folder.write("sub/s.yaml", ring_of_1_gb + R"(faults:
  - {link: [g0, leaf], jitter: {samples: pings.csv}}
  - {rank: 1, delay: {samples: bare.txt, unit: ns}}
)");
  ASSERT_EQ(diagnose("rank,time_ms\n0,35\n").status, 0);
  EXPECT_THAT(folder.read("replay.yaml"), HasSubstr("{samples: [1500 ns, 40000 ns]}"));
  EXPECT_THAT(folder.read("replay.yaml"), HasSubstr("{samples: [2 ns, 3 ns]}"));
  EXPECT_EQ(call_program({"run", scenario, "--timings", samples}).status, 2);
}

TEST(DiagnoseCommand, IsNeverSureAndWrongAboutASlowRank) {
  const std::string healthy = R"(cluster:
  nodes: 8
  node: dgx-h100
  network: {type: rail_optimized, bandwidth: 400 Gb/s}
  routing: adaptive
collective: {op: all_reduce, algorithm: nvls_tree, size: 32 MiB}
)";
  const ScratchFolder folder;
  for (const int rank : {13, 36, 62}) {
    call_on("run", healthy + "faults: [{slowdown: 3, rank: " + std::to_string(rank) + "}]",
            {"--check", "off", "--timings", folder.path("t.csv")});
    const auto found =
        nlohmann::json::parse(call_on("diagnose", healthy, {folder.path("t.csv"), "--json"}).out);
    const auto is_culprit = [&](const nlohmann::json& one) {
      return one.value("rank", -1) == rank;
    };
    EXPECT_TRUE(found["others_may_fit"] == true ||
                std::any_of(found["suspects"].begin(), found["suspects"].end(), is_culprit))
        << found;
  }
}

}  // namespace
}  // namespace collsim
