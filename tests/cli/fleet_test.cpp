#include <fmt/format.h>

#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;

std::string gpus_on_a_switch(int count) {
  return fmt::format(
      "cluster: {{nodes: {}, network: {{type: single_switch, bandwidth: 1 GB/s}}}}\n", count);
}

/// Two leaves of four GPUs, joined by half the bandwidth that one of them has.
const std::string thin_uplink = R"(cluster:
  gpus: ["g[0-7]"]
  switches: [leaf0, leaf1]
  links:
    - {between: ["g[0-3]", leaf0], bandwidth: 10 GB/s}
    - {between: ["g[4-7]", leaf1], bandwidth: 10 GB/s}
    - {between: [leaf0, leaf1], bandwidth: 5 GB/s}
)";

nlohmann::json fleet_of(const std::string& scenario, const std::vector<std::string>& flags = {}) {
  const auto fleet = json_of("run", scenario, flags)["fleet"];
  double all = fleet["goodput"];
  for (const double share : fleet["lost"]) all += share;
  EXPECT_NEAR(all, 1, 1e-9);
  return fleet;
}

TEST(Fleet, WaitsAsErlangsFormulaSays) {
  // Two servers at half their load: a third of the jobs wait, for a mean of one service time.
  const auto fleet = fleet_of(gpus_on_a_switch(2) + R"(fleet:
  duration: 20000 days
  jobs: [{gpus: 1, per_day: 24, duration: {distribution: exponential, mean: 1 h}}])");
  EXPECT_NEAR(fleet["mean_wait_s"], 1200, 40);
  EXPECT_NEAR(fleet["utilization"], 0.5, 0.005);
}

TEST(Fleet, EachSchedulerLetsItsOwnJobsOvertake) {
  // `short` delays nobody. `long` fits beside `second`, but delays `third`.
  const std::string queue = gpus_on_a_switch(8) + R"(fleet:
  placement: any
  jobs:
    - {name: first, gpus: 6, duration: 10 s}
    - {name: second, gpus: 7, duration: 10 s}
    - {name: third, gpus: 8, duration: 10 s}
    - {name: long, gpus: 1, duration: 25 s}
    - {name: short, gpus: 1, duration: 5 s})";
  const auto waits = [&](const std::string& scheduler) {
    const auto by_name = fleet_of(queue, {"--set", "fleet.scheduler=" + scheduler})["by_name"];
    return std::vector<double>{by_name["third"]["max_wait_s"], by_name["long"]["max_wait_s"],
                               by_name["short"]["max_wait_s"]};
  };
  EXPECT_THAT(waits("fcfs"), testing::ElementsAre(20, 30, 30));
  EXPECT_THAT(waits("easy"), testing::ElementsAre(25, 0, 0));
  EXPECT_THAT(waits("conservative"), testing::ElementsAre(20, 30, 0));
}

TEST(Fleet, ATreeSpreadsAJobWhereABlockWaits) {
  const std::string jobs = thin_uplink + R"(fleet:
  jobs:
    - {nodes: 3, duration: 1 h}
    - {nodes: 3, duration: 1 h}
    - {nodes: 2, duration: 1 h, collective: {op: all_reduce, algorithm: ring, size: 1 GB}})";
  const auto spread = fleet_of(jobs);
  EXPECT_EQ(spread["max_wait_s"], 0);
  EXPECT_NEAR(spread["lost"]["placement"], 2.0 / 16, 1e-3);
  const auto waited = fleet_of(jobs, {"--set", "fleet.placement=block"});
  EXPECT_EQ(waited["max_wait_s"], 3600);
  EXPECT_NEAR(waited["lost"]["fragmentation"], 2.0 / 16, 1e-9);
}

TEST(Fleet, NeighboursOnOneUplinkHalveEachOthersSpeed) {
  // Each of the two has a GPU on either leaf, and alone takes twice as long as on one.
  const auto fleet = fleet_of(thin_uplink + R"(fleet:
  placement: any
  jobs:
    - {gpus: 2, duration: 1 s}
    - {gpus: 1, duration: 10 h}
    - {name: a, gpus: 2, duration: 1 h, collective: &ring {op: all_reduce, algorithm: ring, size: 1 GB}}
    - {gpus: 1, duration: 10 h, submit: 0.5 s}
    - {gpus: 1, duration: 10 h, submit: 2 s}
    - {name: b, gpus: 2, duration: 1 h, submit: 2 s, collective: *ring})");
  EXPECT_NEAR(fleet["by_name"]["b"]["makespan_s"], 4 * 3600, 20);
}

TEST(Fleet, AnOutageStopsOnlyTheJobOnItsNode) {
  const ScratchFolder folder;
  const std::string outages = folder.write("outages.csv", "node,start_s,end_s\n0,50,80\n");
  const std::string jobs = gpus_on_a_switch(2) + R"(fleet:
  jobs: [{name: hit, nodes: 1, duration: 100 s}, {name: spared, nodes: 1, duration: 100 s}]
campaign: {restart: 5 s, checkpoint: {cost: 0, every: 20 s}, outages: )" +
                           outages + "}";
  const auto by_name = fleet_of(jobs)["by_name"];
  EXPECT_NEAR(by_name["hit"]["makespan_s"], 80 + 5 + 60, 1e-6);
  EXPECT_EQ(by_name["spared"]["makespan_s"], 100);
  EXPECT_NEAR(fleet_of(jobs, {"--set", "campaign.spares=1"})["makespan_s"], 50 + 5 + 60, 1e-6);
}

TEST(Fleet, AJobWithAStepTimeIsLongerWhereItsStepIs) {
  const auto fleet = fleet_of(gpus_on_a_switch(2) + R"(fleet:
  jobs: [{gpus: 2, duration: 1 h, step_time: 0.5 s, collective: {op: all_reduce, algorithm: ring, size: 1 GB}}])");
  EXPECT_NEAR(fleet["makespan_s"], 7200, 1);
}

TEST(Fleet, DamageCostsAJobTheSameWhereverItIsPlaced) {
  const auto end_beside = [](const std::string& other) {
    return fleet_of(
               R"(cluster: {nodes: 4, routing: adaptive, network: {type: single_switch, bandwidth: 1 GB/s, planes: 2}}
campaign: {mtbf: {link: 100 h}, repair: 1 h, checkpoint: {cost: 0, every: 1 s}}
fleet:
  jobs: [)" + other +
               "{name: a, nodes: 2, duration: 2000 days, collective: {op: all_reduce, algorithm: "
               "ring, size: 1 GB}}]")["by_name"]["a"]["makespan_s"]
        .get<double>();
  };
  // One of its four cables is down for 4% of the time, in which it runs at half speed.
  for (const char* other : {"", "{nodes: 2, duration: 1 h}, "})
    EXPECT_NEAR(end_beside(other) / (2000 * 86400), 1.02, 0.003);
}

TEST(Fleet, RefusesByNameAJobThatCanNeverStart) {
  EXPECT_THAT(
      call_on("run", gpus_on_a_switch(4) + "fleet: {jobs: [{name: huge, gpus: 5, duration: 1 h}]}")
          .err,
      HasSubstr("job 'huge' can never start: it needs 5 GPUs, and the cluster has 4"));
}

TEST(FleetPlan, FindsTheLeastClusterThatKeepsTheWait) {
  // Six jobs of an hour wait for 60 minutes on average on 2 GPUs, 30 on 3, and 20 on 4.
  std::string study =
      gpus_on_a_switch(2) +
      "sweep: {cluster.nodes: {from: 1, to: 20}}\nplan: {wait_below: 25 min}\nfleet:\n  jobs:\n";
  for (int job = 0; job < 6; ++job) study += "    - {gpus: 1, duration: 1 h}\n";
  const auto plan = json_of("plan", study);
  EXPECT_EQ(plan["best"]["set"]["cluster.nodes"], 4);
  EXPECT_EQ(plan["best"]["fleet"]["mean_wait_s"], 1200);
  EXPECT_EQ(
      json_of("plan", study, {"--set", "plan.goodput_above=90%"})["best"]["set"]["cluster.nodes"],
      6);
}

struct JobFile : testing::TestWithParam<const char*> {};

/// Each has a job of 2 GPUs for an hour, and 10 minutes later one of 4 for two hours.
TEST_P(JobFile, GivesTheSameTwoJobs) {
  const ScratchFolder folder;
  const auto fleet =
      fleet_of(gpus_on_a_switch(4) + "fleet: {jobs: " + folder.write("jobs", GetParam()) + "}");
  EXPECT_EQ(fleet["jobs"], 2);
  EXPECT_EQ(fleet["gpu_hours"], 10);
  EXPECT_EQ(fleet["max_wait_s"], 3000);
}

INSTANTIATE_TEST_SUITE_P(
    AsPeopleSaveIt, JobFile,
    testing::Values(
        "submit_s,gpus,duration_s\n600,4,7200\n0,2,3600\n",
        "job,submit_s,gpus,duration_s\n#REF!,600,4,7200\n# a comment\n1,0,2,3600\n",
        "Submit time;Nodes;Duration (h)\r\n2025-03-01 10:00:00;2;1,0\r\n2025-03-01 "
        "10:10:00;4;2,0\r\n",
        "JobID|JobName|Submit|Elapsed|AllocTRES|\n"
        "1|a|b|2025-03-01T10:00:00|01:00:00|gres/gpu:a100=2,gres/gpu=2,node=1|\n"
        "1.batch|batch|2025-03-01T10:00:00|01:00:00|gres/gpu=2,node=1|\n"
        "2|two\nlines|2025-03-01T10:10:00|0-02:00:00|gres/gpu:h100=4,node=1|\n"
        "3|cpu|2025-03-01T10:10:00|02:00:00|cpu=4,node=1|\n",
        "1|2025-03-01T10:00:00|2025-03-01T11:00:00|2025-03-01T09:00:00|3600|gres/gpu=2,node=1\n"
        "2|2025-03-01T11:00:00|Unknown|2025-03-01T09:10:00|7200|gres/gpu=4,node=1\n"
        "3|None|Unknown|2025-03-01T09:10:00|0|\n",
        "JobID User              Submit ElapsedRaw NNodes\n"
        "----- ---- ------------------- ---------- ------\n"
        "    1      2025-03-01T10:00:00       3600      2\n"
        "    2 longer 2025-03-01T10:10:00       7200      4\n"));

}  // namespace
}  // namespace collsim
