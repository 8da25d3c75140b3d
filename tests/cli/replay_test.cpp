#include <fmt/format.h>

#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;

const std::string ops_header = "step,rank,dp_rank,stage,optype,start_ts,duration\n";

/// Four replicas compute for 1 s, or rank 2 for `slow_s`, and then reduce for 0.5 s. Rank r's clock
/// is 100 r seconds ahead.
std::string four_replicas(double slow_s) {
  std::string table = ops_header;
  for (int rank = 3; rank >= 0; --rank) {
    for (int step = 0; step < 3; ++step) {
      const double start = step * (slow_s + 0.5) + 100 * rank;
      const double compute = rank == 2 ? slow_s : 1;
      table += fmt::format(
          "{0},{1},{1},0,forward-compute,{2},{3}\n{0},{1},{1},0,grads-all-reduce,{4},{5}\n", step,
          rank, start, compute, start + compute, slow_s + 0.5 - compute);
    }
  }
  return table;
}

TEST(Replay, FindsTheSlowWorkerWhateverTheClocksSay) {
  const auto result = json_of("replay", four_replicas(3));
  EXPECT_NEAR(result["observed_step_s"], 3.5, 1e-6);
  EXPECT_NEAR(result["replayed_step_s"], 3.5, 1e-6);
  // All compute at its mean of 1.5 s.
  EXPECT_NEAR(result["ideal_step_s"], 2, 1e-6);
  EXPECT_NEAR(result["by_dp_rank"]["2"], 1.75, 1e-6);
  EXPECT_EQ(result["suspects"].size(), 1);
  EXPECT_EQ(result["suspects"][0]["cause"], "slow");
  EXPECT_EQ(result["suspects"][0]["rank"], 2);
  EXPECT_NEAR(result["suspects"][0]["cost_s"], 2, 1e-6);
}

TEST(Replay, AccusesNobodyInAHealthyJob) {
  EXPECT_TRUE(json_of("replay", four_replicas(1))["suspects"].empty());
}

TEST(Replay, NamesTheRowThatIsBroken) {
  const auto error = [](const std::string& rows) {
    return call_on("replay", ops_header + "0,0,0,0,compute,0,1\n" + rows).err;
  };
  EXPECT_THAT(error("0,0,0,0,compute,1,-1\n"),
              testing::ContainsRegex(":3:.*is not from 0 to 50 days"));
  EXPECT_THAT(error("0,0,0,1,compute,1,1\n"), testing::ContainsRegex(":3:.*in an earlier row"));
  EXPECT_THAT(error("0,x,0,0,compute,1,1\n"), HasSubstr(":3:"));
}

TEST(Replay, MatchesTheCollectivesOfProfilerTraces) {
  const ScratchFolder folder;
  std::vector<std::string> words{"replay", "--json"};
  for (int rank = 0; rank < 3; ++rank) {
    const int compute_us = rank == 1 ? 2000 : 1000;
    words.push_back(folder.write(fmt::format("{}.json", rank),
                                 fmt::format(
                                     R"({{"distributedInfo": {{"rank": {}}}, "traceEvents": [
{{"ph": "X", "cat": "kernel", "name": "gemm", "ts": 0, "dur": {}}},
{{"ph": "X", "cat": "kernel", "name": "ncclDevKernel_AllReduce", "ts": {}, "dur": {},
  "args": {{"Collective name": "allreduce", "Process Group Name": "0"}}}}]}})",
                                     rank, compute_us, compute_us, 2500 - compute_us)));
  }
  const auto result = nlohmann::json::parse(call_program(words).out);
  EXPECT_NEAR(result["replayed_step_s"], 2.5e-3, 1e-9);
  EXPECT_EQ(result["suspects"][0]["rank"], 1);
}

const std::string pipelined_job = R"(cluster:
  nodes: 4
  node: {gpu: h100, gpus: 2}
  network: {type: rail_optimized, bandwidth: 100 Gb/s}
  routing: adaptive
training:
  model: {layers: 4, hidden: 4096, heads: 32, vocabulary: 256}
  sequence_length: 4096
  global_batch: 16
  parallelism: {pipeline: 2}
  flash_attention: true
  bucket_size: 1 GiB
)";

std::string ops_with(const std::vector<std::string>& settings) {
  const ScratchFolder folder;
  std::vector<std::string> flags{"--check", "off", "--ops", folder.path("ops.csv")};
  for (const std::string& setting : settings) flags.insert(flags.end(), {"--set", setting});
  json_of("run", pipelined_job, flags);
  return folder.read("ops.csv");
}

std::string ops_of(const std::string& fault) { return ops_with({"faults=[" + fault + "]"}); }

TEST(Replay, WritesAScenarioThatReproducesTheJob) {
  const ScratchFolder folder;
  const auto replayed =
      json_of("replay", ops_of("{rank: 5, slowdown: 1.5}"), {"-o", folder.path("job.yaml")});
  EXPECT_THAT(folder.read("job.yaml"), HasSubstr("{rank: 5, slowdown: 1."));
  const double step = json_of("run", folder.read("job.yaml"), {"--check", "off"})["step_time_s"];
  EXPECT_NEAR(step / replayed["observed_step_s"].get<double>(), 1, 0.02);
  const auto mended = json_of("run", folder.read("job.yaml"), {"--set", "faults=null"});
  EXPECT_NEAR(mended["step_time_s"].get<double>() /
                  json_of("run", pipelined_job)["step_time_s"].get<double>(),
              1, 0.03);
}

/// Of the healthy job in four chunks a stage, whose hops share NICs with its replicas' calls.
std::string interleaved_ops(const std::string& bandwidth) {
  return ops_with({"training.model.layers=8", "training.interleave=4", "training.sharding=zero1",
                   "cluster.network.bandwidth=" + bandwidth});
}

TEST(Replay, NearlyReproducesAnInterleavedJobWithoutScalingItsCompute) {
  const ScratchFolder folder;
  const auto replayed =
      json_of("replay", interleaved_ops("400 Gb/s"), {"-o", folder.path("job.yaml")});
  const double step = json_of("run", folder.read("job.yaml"),
                              {"--set", "steps.factor=1", "--check", "off"})["step_time_s"];
  EXPECT_NEAR(step / replayed["observed_step_s"].get<double>(), 1, 0.05);
}

TEST(Replay, BlamesNoNetworkForTheJobsOwnTraffic) {
  EXPECT_THAT(json_of("replay", interleaved_ops("100 Gb/s"))["suspects"], testing::IsEmpty());
}

/// Both stages gather weights for 1 s, or the first for `first_s`. Only the first waits for them.
std::string gathering_stages(double first_s) {
  std::string table = ops_header;
  for (int replica = 0; replica < 2; ++replica) {
    table +=
        fmt::format(R"(0,{0},{0},0,forward-compute,0,1
0,{0},{0},0,params-all-gather,1,{2}
0,{0},{0},0,data-sync,1,{2}
0,{0},{0},0,forward-send,{3},0.25
0,{1},{0},1,params-all-gather,0,1
0,{1},{0},1,forward-recv,0,{4}
0,{1},{0},1,forward-compute,{4},1
0,{1},{0},1,data-sync,{5},0.01
)",
                    replica, 2 + replica, first_s, first_s + 1, first_s + 1.25, first_s + 2.25);
  }
  return table;
}

TEST(Replay, BlamesTheNetworkForAStagesWaitOnlyIfItsCallsAreSlow) {
  EXPECT_THAT(json_of("replay", gathering_stages(1))["suspects"], testing::IsEmpty());
  const auto suspect = json_of("replay", gathering_stages(5))["suspects"][0];
  EXPECT_EQ(suspect["cause"], "network");
  EXPECT_GE(suspect["cost_s"], 4 - 1e-6);
}

TEST(Replay, FindsAPassingFaultThatSlowsEveryReplica) {
  const std::string ops = ops_of("{switch: leaf0, bandwidth: 5%, start: 50 ms, duration: 100 ms}");
  EXPECT_EQ(json_of("replay", ops)["suspects"][0]["cause"], "network");
}

struct FirstNumbers {
  int rank = 0;
  int replica = 0;
  int stage = 0;
};

/// Three replicas of two stages, numbered from `first`, take four micro-batches of 1 s through
/// hops of 0.25 s. The second stage of the last replica takes 2 s.
std::string two_stages(FirstNumbers first, bool has_first_stage = true) {
  std::string table = ops_header;
  for (int replica = 0; replica < 3; ++replica) {
    const auto add = [&](int stage, std::string_view kind, double start, double end) {
      if (stage == 0 && !has_first_stage) return;
      table += fmt::format("0,{},{},{},{},{},{}\n", first.rank + 3 * stage + replica,
                           first.replica + replica, first.stage + stage, kind, start, end - start);
    };
    double idle_from = 0;
    for (int pass = 0; pass < 4; ++pass) {
      const double arrived = pass + 1.25;
      add(0, "forward-compute", pass, pass + 1);
      add(0, "forward-send", pass + 1, arrived);
      add(1, "forward-recv", pass + 1, arrived);
      const double start = std::max(arrived, idle_from);
      idle_from = start + (replica == 2 ? 2 : 1);
      add(1, "forward-compute", start, idle_from);
    }
  }
  return table;
}

TEST(Replay, TakesStagesAndReplicasThatCountFromOne) {
  const ScratchFolder folder;
  for (const FirstNumbers first :
       {FirstNumbers{0, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 1, 1}, {1, 1, 1}, {1, 0, 1}, {64, 1, 1}}) {
    const auto written = fmt::format("from-{}{}{}.yaml", first.rank, first.replica, first.stage);
    const auto result = json_of("replay", two_stages(first), {"-o", folder.path(written)});
    EXPECT_THAT(result["findings"].dump(), testing::Not(HasSubstr("warning")));
    EXPECT_NEAR(result["replayed_step_s"], 1.25 + 4 * 2, 1e-6);
    EXPECT_GT(result["by_dp_rank"][std::to_string(first.replica + 2)], 1);
    EXPECT_THAT(folder.read(written),
                HasSubstr(fmt::format("{{rank: {}, slowdown: 2", first.rank + 5)));
  }
}

TEST(Replay, TellsAMissingFirstStageFromCountingFromOne) {
  EXPECT_THAT(json_of("replay", two_stages({}, false))["findings"].dump(),
              HasSubstr("lacks 3 of the job's workers"));
  const std::string no_hops = ops_header + "0,1,0,1,forward,0,1\n0,2,0,2,forward,1,1\n";
  EXPECT_THAT(json_of("replay", no_hops)["findings"].dump(),
              HasSubstr("lacks 1 of the job's workers"));
}

TEST(Replay, NamesAGpuThatIsSlowInOnlySomeSteps) {
  std::string table = ops_header;
  for (int at = 0; at < 3 * 4 * 4; ++at) {
    const int rank = at / 16;
    const int step = at / 4 % 4;
    table += fmt::format("{0},{1},{1},0,forward-compute,{2},{3}\n", step, rank,
                         at % 4 * (rank == 1 && step == 3 ? 2 : 1), rank == 1 && step == 3 ? 2 : 1);
  }
  // With one stage, a replica that is slow cannot be told from long sequences.
  for (int at = 0; at < 3 * 4 * 4; ++at)
    table +=
        fmt::format("{},{},{},1,forward-compute,{},1\n", at / 4 % 4, 3 + at / 16, at / 16, at % 4);
  const auto first = json_of("replay", table)["suspects"][0];
  EXPECT_EQ(first["cause"], "slow");
  EXPECT_NEAR(first["cost_s"], 1, 1e-6);
}

TEST(Replay, DiagnoseNamesTheNicFromAWholeJobsTable) {
  const ScratchFolder folder;
  const auto table = folder.write("ops.csv", ops_of("{nic: node2.nic1, bandwidth: 25%}"));
  const auto result = json_of("diagnose", pipelined_job, {table});
  EXPECT_EQ(result["verdict"], "explained");
  EXPECT_THAT(result["suspects"][0]["link"].dump(), HasSubstr("node2.gpu1"));
  EXPECT_NEAR(result["suspects"][0]["bandwidth_share"], 0.25, 0.01);
}

}  // namespace
}  // namespace collsim
