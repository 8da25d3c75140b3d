#include <fmt/format.h>

#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using nlohmann::json;
using testing::HasSubstr;

json answer_to(std::vector<std::string> words) {
  words.emplace_back("--json");
  const ProgramOutcome outcome = call_program(words);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

struct TensorJob {
  std::function<double(int rank, int step)> compute_s;
  int every_rank = 1;
  double clock_s = 0;
};

/// Four replicas of two GPUs take four passes a step. After each the two meet for 0.1 s, and at the
/// end all meet for 0.5 s.
std::string rows_of(const TensorJob& job) {
  std::string rows;
  double began = job.clock_s;
  for (int step = 0; step < 8; ++step) {
    const auto pass_s = [&](int rank) {
      return std::max(job.compute_s(rank, step), job.compute_s(rank ^ 1, step)) + 0.1;
    };
    const double end = began + 4 * std::max({pass_s(0), pass_s(2), pass_s(4), pass_s(6)}) + 0.5;
    for (int rank = 0; rank < 8; rank += job.every_rank) {
      double now = began;
      const auto add = [&](const char* kind, double seconds) {
        rows += fmt::format("{},{},{},0,{},{},{}\n", step, rank, rank / 2, kind,
                            std::exchange(now, now + seconds), seconds);
      };
      for (int pass = 0; pass < 4; ++pass) {
        add("forward-compute", job.compute_s(rank, step));
        add("tensor-all-reduce", pass_s(rank) - job.compute_s(rank, step));
      }
      add("grads-all-reduce", end - now);
    }
    began = end;
  }
  return "step,rank,dp_rank,stage,optype,start_ts,duration\n" + rows;
}

double rank_5_is_slow(int rank, int /*step*/) { return rank == 5 ? 2 : 1; }

TEST(Evidence, ARankThatWasNotRecordedIsASuspect) {
  const auto suspects = json_of("replay", rows_of({rank_5_is_slow, 2}))["suspects"];
  ASSERT_EQ(suspects.size(), 1);
  EXPECT_EQ(suspects[0]["cause"], "untraced");
  EXPECT_EQ(suspects[0]["ranks"], json({5}));
  EXPECT_NEAR(suspects[0]["cost_s"], 4, 1e-6);
}

TEST(Evidence, AGpuThatIsSlowOnAndOffIsTimed) {
  const auto result = json_of(
      "replay", rows_of({[](int rank, int step) { return rank == 5 && step / 2 == 2 ? 2 : 1; }}));
  ASSERT_EQ(result["suspects"].size(), 1);
  EXPECT_EQ(result["suspects"][0]["steps"], json({4, 5}));
  EXPECT_NEAR(result["suspects"][0]["cost_s"], 4.0 * 2 / 8, 1e-6);
  EXPECT_EQ(result["episodes"][0]["last_step"], 5);
  EXPECT_NEAR(result["episodes"][0]["slowdown"], 8.9 / 4.9, 1e-6);
}

TEST(Evidence, GpusThatHideEachOtherAreOneSuspect) {
  const auto suspects =
      json_of("replay", rows_of({[](int rank, int) { return rank % 5 == 1 ? 2 : 1; }}))["suspects"];
  ASSERT_EQ(suspects.size(), 1);
  EXPECT_THAT(suspects[0]["ranks"], testing::UnorderedElementsAre(1, 6));
  EXPECT_NEAR(suspects[0]["cost_s"], 4, 1e-6);
}

TEST(Evidence, ASlowMajorityIsStillSlow) {
  const auto suspects =
      json_of("replay", rows_of({[](int rank, int) { return rank > 2 ? 2 : 1; }}))["suspects"];
  EXPECT_THAT(suspects[0]["ranks"], testing::UnorderedElementsAre(3, 4, 5, 6, 7));
}

TEST(Evidence, AWarmUpAndARestartHideNothing) {
  const auto warming = [](int rank, int step) {
    return step == 0 ? 9 : rank_5_is_slow(rank, step);
  };
  const auto result = json_of("replay", rows_of({warming}) + rows_of({warming, 1, 1000}));
  EXPECT_EQ(result["warm_up_steps"], json({0, 0}));
  EXPECT_NEAR(result["observed_step_s"], 8.9, 1e-6);
  EXPECT_EQ(result["suspects"][0]["rank"], 5);
}

TEST(Evidence, MicrosecondsUnderAPlainTitleAreRefused) {
  EXPECT_THAT(call_on("replay", rows_of({[](int, int) { return 9000; }})).err,
              HasSubstr("put the unit in the titles"));
}

TEST(Remedies, AreRankedAndPayAfterTheRestartIsMadeUp) {
  const auto remedies =
      json_of("replay", rows_of({rank_5_is_slow}), {"--restart", "100 s"})["remedies"];
  EXPECT_THAT(remedies[0]["text"], HasSubstr("Swap the node of rank 5"));
  EXPECT_NEAR(remedies[0]["pays_after_s"], 100 * 8.9 / 4, 1e-3);
  // Two passes of 2.1 s on the slow replica, and five of 1.1 s on the others.
  EXPECT_THAT(remedies[1]["text"], HasSubstr("Give 2 of the 4 micro-batches of replica 2"));
  EXPECT_NEAR(remedies[1]["saves_s"], 8.4 - 5.5, 1e-6);
  EXPECT_EQ(remedies.back()["text"], "Carry on");
}

TEST(Evidence, PassesWithoutSendsStillFormAPipeline) {
  // Four micro-batches pass a stage of 1 s and one of 3 s. Even stages would take 5 × 2 s.
  std::string table = "step,rank,dp_rank,stage,optype,start_ts,duration,mb_id\n";
  for (int pass = 0; pass < 4; ++pass)
    table +=
        fmt::format("0,0,0,0,forward,{0},1,{0}\n0,1,0,1,forward,{1},3,{0}\n", pass, 1 + 3 * pass);
  EXPECT_NEAR(json_of("replay", table)["suspects"][0]["cost_s"], 13 - 10, 1e-6);
}

json kernel(const std::string& name, double start_us, double length_us,
            const json& args = json::object()) {
  return {{"cat", "kernel"}, {"name", name}, {"ts", start_us}, {"dur", length_us}, {"args", args}};
}

json replay_of_traces(int ranks, const std::function<json(int rank)>& kernels_of) {
  const ScratchFolder folder;
  for (int rank = 0; rank < ranks; ++rank)
    folder.write(
        fmt::format("{}.json", rank),
        json{{"distributedInfo", {{"rank", rank}}}, {"traceEvents", kernels_of(rank)}}.dump());
  return answer_to({"replay", folder.path("")});
}

TEST(Traces, GapsBetweenKernelsAreTheHostsAndDeepEpIsACall) {
  const auto result = replay_of_traces(4, [](int rank) {
    const int period_us = rank == 2 ? 50 : 20;
    json kernels;
    for (int at = 0; at < 11; ++at) kernels.push_back(kernel("gemm", at * period_us, 10));
    kernels.push_back(kernel("void deep_ep::intranode::dispatch<8>()", 10 * period_us + 10,
                             600 - 10 * period_us));
    return kernels;
  });
  ASSERT_EQ(result["suspects"].size(), 1);
  EXPECT_EQ(result["suspects"][0]["cause"], "host");
  EXPECT_NEAR(result["suspects"][0]["cost_s"], 300e-6, 1e-9);
}

TEST(Traces, SendsWithoutPeersArePairedByTheirEnds) {
  // Two replicas of two stages. Rank 1 is slow, and rank 3 waits for it.
  const auto result = replay_of_traces(4, [](int rank) {
    const double ready_us = rank % 2 == 1 ? 20000 : 10000;
    const json world{{"Collective name", "allreduce"}, {"Process Group Name", "0"}};
    const json last = kernel("ncclDevKernel_AllReduce", ready_us + (rank < 2 ? 500 : 10500),
                             31000 - ready_us - (rank < 2 ? 500 : 10500), world);
    if (rank < 2)
      return json{kernel("gemm", 0, ready_us), kernel("ncclDevKernel_SendRecv", ready_us, 500),
                  last};
    return json{kernel("ncclDevKernel_SendRecv", 0, ready_us + 500),
                kernel("gemm", ready_us + 500, 10000), last};
  });
  EXPECT_EQ(result["by_stage"].size(), 2);
  EXPECT_EQ(result["suspects"][0]["rank"], 1);
  EXPECT_NEAR(result["suspects"][0]["cost_s"], 0.01, 1e-9);
}

std::string megatron_log() {
  std::string log;
  for (int step = 1; step <= 10; ++step) {
    log += fmt::format(
        "[r7] iteration {}/ 100 | elapsed time per iteration (ms): {} | global batch size: 8\n",
        10 * step, 1000 + (step == 1 ? 8000 : 0) + (step / 2 == 3 ? 500 : 0));
  }
  return log;
}

TEST(Logs, SayWhenAJobWasSlow) {
  const auto result = json_of("replay", megatron_log());
  EXPECT_EQ(result["warm_up_steps"], json({10}));
  EXPECT_EQ(result["episodes"],
            json::parse(R"([{"first_step": 51, "last_step": 70, "slowdown": 1.5}])"));
  const auto titan = json_of("replay",
                             "23:59:59,000 step: 1 tps: 4,000\n00:00:01,000 step: 2 tps: "
                             "4,000\n00:00:03,000 step: 3 tps: 4,000\n");
  EXPECT_NEAR(titan["observed_step_s"], 2, 1e-9);
}

TEST(Logs, TimeAScenariosFault) {
  const ScratchFolder folder;
  json_of("diagnose", "cluster: {nodes: 1, node: dgx-h100}\nsteps: [{compute: 1 s}]\n",
          {folder.write("a.log", megatron_log()), "-o", folder.path("again.yaml")});
  EXPECT_NEAR(json_of("run", folder.read("again.yaml"))["time_s"], 70 + 20 * 1.5, 1e-6);
}

/// Groups 0 and 1 are ranks 0 and 1, and 1 and 2. A call is a group and a number.
json hang_of(const std::map<int, std::vector<std::pair<int, int>>>& pending) {
  const ScratchFolder folder;
  for (const auto& [rank, calls] : pending) {
    json dump = json::parse(
        R"({"pg_config": {"0": {"ranks": "[0, 1]"}, "1": {"ranks": "[1, 2]"}, "2": {"ranks": "[0, 1]"}}, "entries": []})");
    for (const auto& [group, number] : calls) {
      dump["entries"].push_back({{"process_group", json::array({std::to_string(group), ""})},
                                 {"collective_seq_id", number},
                                 {"profiling_name", "nccl:all_reduce"},
                                 {"state", "scheduled"}});
    }
    folder.write(fmt::format("dump_{}.json", rank), dump.dump());
  }
  return answer_to({"replay", folder.path("")})["suspects"];
}

TEST(Hangs, AreFollowedToTheirRoot) {
  const auto root = [](const json& suspects) {
    return suspects.size() == 1
               ? suspects[0]["cause"].get<std::string>() + suspects[0]["ranks"].dump()
               : suspects.dump();
  };
  EXPECT_EQ(root(hang_of({{0, {{0, 7}}}, {1, {{1, 4}}}, {2, {}}})), "missing[2]");
  EXPECT_EQ(root(hang_of({{0, {{0, 7}}}, {1, {{1, 4}}}})), "untraced[2]");
  EXPECT_EQ(root(hang_of({{0, {{0, 7}}}, {1, {{0, 7}}}, {2, {}}})), "network[0,1]");
  EXPECT_THAT(hang_of({{0, {{0, 7}}}, {1, {{2, 4}}}})[0]["text"], HasSubstr("A deadlock"));
}

TEST(Hangs, APickleIsDataAndNothingElse) {
  const ScratchFolder folder;
  EXPECT_EQ(answer_to({"replay", "tests/fuzz/inputs/flight-dump"})["suspects"][0]["ranks"],
            json({1}));
  EXPECT_THAT(call_program({"replay", folder.write("dump_0",
                                                   "\x80\x02"
                                                   "cos\nsystem\n.")})
                  .err,
              HasSubstr("opcode 0x63, which is not plain data"));
}

TEST(Hosts, AreJudgedAgainstTheirPeers) {
  const ScratchFolder folder;
  for (const std::string pair : {"ab", "ac", "ad", "bc", "bd", "cd"}) {
    const int time_us = pair.find('c') == std::string::npos ? 40000 : 80000;
    folder.write(pair + ".log", fmt::format(R"(# Collective test starting: all_reduce_perf
#  Rank  0 Group  0 Pid 1 on {0} device  0 [0x1b] NVIDIA H100 80GB HBM3
#  Rank  1 Group  0 Pid 2 on {1} device  0 [0x1b] NVIDIA H100 80GB HBM3
#       size         count      type   redop    root     time   algbw   busbw #wrong     time   algbw   busbw #wrong
#        (B)    (elements)                               (us)  (GB/s)  (GB/s)            (us)  (GB/s)  (GB/s)
  1000000000     250000000     float     sum      -1  {2}   {3:.2f}   {3:.2f}      0   {2}   {3:.2f}   {3:.2f}      0
)",
                                            pair[0], pair[1], time_us, 1e6 / time_us));
  }
  folder.write("failed.log", "srun: error: task 1 exited\n");
  const auto hosts = json_of(
      "bench",
      "cluster: {nodes: 2, node: dgx-h100, network: {type: rail_optimized, bandwidth: 400 Gb/s}}",
      {"--against", folder.path("")})["hosts"];
  EXPECT_EQ(hosts[0], json::parse(R"({"name": "c", "ratio": 2, "suspect": true, "tests": 3})"));
  EXPECT_EQ(hosts[1]["suspect"], false);
}

TEST(SingleFailures, AreListedWorstFirst) {
  const auto result = json_of(
      "sweep",
      R"(cluster: {nodes: 8, routing: adaptive, network: {type: leaf_spine, switch_ports: 4, bandwidth: 50 GB/s}}
collective: {op: all_to_all, size: 1 GB}
sweep: {faults: {each: [nic, link, switch]}})");
  std::vector<std::string> order;
  for (const auto& point : result["points"])
    order.push_back(point["set"]["faults"].get<std::string>().substr(0, 9) +
                    (point["status"] == "done" ? "" : " stops"));
  EXPECT_THAT(order, testing::ElementsAre("nic node0 stops", "switch le stops", "link leaf",
                                          "switch sp", "none"));
}

TEST(TableJob, RefusesWhatCannotRun) {
  const auto error = [](const std::string& rows) {
    return call_on("run",
                   "cluster: {nodes: 1, node: dgx-h100}\nsteps:\n  groups: [[0, 1]]\n  table: "
                   "\"rank,name,op,amount,group,after\\n" +
                       rows + '"')
        .err;
  };
  EXPECT_THAT(error("0,a,all_reduce,8,0,"), HasSubstr("not used alike"));
  EXPECT_THAT(error("0,a,compute,1,,1"), HasSubstr("names no earlier row"));
  EXPECT_THAT(error("8,a,compute,1,,"), HasSubstr("none of the 8 GPUs"));
}

}  // namespace
}  // namespace collsim
