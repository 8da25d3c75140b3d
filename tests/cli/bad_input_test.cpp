#include "tests/cli/support.hpp"

namespace collsim {
namespace {

using testing::HasSubstr;

using BadInputTable = std::vector<std::pair<std::string, std::string>>;  // input, and the complaint

void expect_bad_input(const ProgramOutcome& outcome, const std::string& complaint) {
  EXPECT_EQ(outcome.status, 2) << complaint;
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr(complaint), HasSubstr("\n  hint: ")));
}

void expect_bad_overrides(const std::string& yaml, const BadInputTable& table) {
  for (const auto& [change, complaint] : table) {
    SCOPED_TRACE(change);
    expect_bad_input(call_on("run", yaml, {"--set", change}), complaint);
  }
}

TEST(BadInputs, NameTheirLineAndColumn) {
  const BadInputTable table{
      {"colective: {}",
       ":6:1: error: unknown key 'colective' in the scenario\n  hint: did you "
       "mean 'collective'?"},
      {"collective: {sise: 8}", ":6:14: error: unknown key 'sise'"},
      {"collective: {op: reduce}", ":6:1: error: 'size' is missing"},
      {"collective: {op: reduce, size: 8, Size: 4}", ":6:35: error: the key 'Size' is given twice"},
      {"collective:\n  op:\n  size: 8", ":7:3: error: 'op' must be a name, not empty"},
      {"collective: {op: reduce, size: 8, algorithm: sharp}", ":6:46: error:"},
      {"collective: {op: scatter, shape: [3, 10], dim: 1}", ":6:48: error: dim 1 has length 10"},
      {"collective: {op: reduce, ranks: 0-1, data: [[1], [1, 2]]}", ":6:50: error: rank 1 lists 2"},
      {"flows: [{from: 1, to: g1, size: 8}]", ":6:9: error: this flow runs from 'g1' to itself"},
      {"flows: []", ":6:1: error: 'flows' must be one or more"},
      {"seed: 1", "expected one of: collective, flows"},
      {"version: 2\nnews: 1", ":6:10: error: 'version' must be 1"},
  };
  for (const auto& [yaml, complaint] : table) {
    expect_bad_input(call_on("run", eight_gpus + yaml), complaint);
  }
}

TEST(BadInputs, RanksWithinAJobAreTheJobs) {
  expect_bad_overrides(
      eight_gpus + "jobs: [{gpus: 4, steps: [{compute: 1 ms}]}]",
      {{"jobs.0.steps.0.ranks=4", "no rank 4\n  hint: this job's ranks run from 0 to 3"},
       {"jobs.0.steps.0.ranks=g1", "a number, not 'g1'\n  hint: this job's ranks run from 0 to 3"},
       {"jobs.0.steps.0.ranks=0-9999", "than the job has\n  hint: it has 4 GPUs"},
       {"jobs.0.steps.0.ranks=[1, 1]", "rank 1 is listed twice"},
       {"faults=[{rank: 8, delay: 1 ms}]", "this cluster's ranks run from 0 to 7"}});
}

TEST(BadInputs, ExplicitClusters) {
  expect_bad_overrides(
      ring_of_1_gb, {{"cluster.links.0.bandwidth=200", "200 Gb/s for bits"},
                     {"cluster.links.0.bandwidth=0 GB/s", "'bandwidth' must be above zero"},
                     {"cluster.links.0.latency=-2 ns", "'latency' must be zero or more"},
                     {"cluster.links.0.latancy=2 ns", "did you mean 'latency'?"},
                     {"cluster.links.0.between.1=leaff", "did you mean 'leaf'?"},
                     {"cluster.links.0.between.0=g[1-7]", "'g0' cannot reach"},
                     {"cluster.links.0.between.0=leaf", "linked to itself"},
                     {"cluster.links.0.between.0=g[0-99999999]", "more parts than the cluster has"},
                     {"cluster.links.0.between.2=g0", "must be two ends"},
                     {"cluster.switches.1=G3", "used twice"},
                     {"cluster.gpus=8", "a number, not a name"},
                     {"cluster.gpus=g[0-999999999]", "--max-gpus"},
                     {"cluster.nodes=4", "does not apply to a generated cluster"},
                     {"cluster.routing=best", "ecmp, adaptive"}});
}

TEST(BadInputs, GeneratedClusters) {
  expect_bad_overrides(
      "cluster: {nodes: 4, network: {type: fat_tree, bandwidth: 1 GB/s}}\n"
      "collective: {op: reduce, size: 8}",
      {{"cluster.nodes=1e13", "--set cluster.nodes=1e13: error: these nodes"},
       {"cluster.nodes=0", "at least 1"},
       {"cluster.node=dgx-h10", "did you mean 'dgx-h100'?"},
       {"cluster.node.gpu=v99", "unknown gpu 'v99'"},
       {"cluster.node.gpus=2", "NVLink"},
       {"cluster.network=null", "s.yaml:1:18: error: 4 nodes need a network"},
       {"cluster.network.type=fat-tre", "did you mean 'fat_tree'?"},
       {"cluster.network.sharp=maybe", "true or false"},
       {"cluster.network.oversubscription=2:0", "positive ratio"},
       {"cluster.network.uplinks.spines={}", "did you mean 'spine'?"}});
}

TEST(BadInputs, Workloads) {
  expect_bad_overrides(
      ring_of_1_gb,
      {{"collective.op=all_redcue", "did you mean 'all_reduce'?"},
       {"collective.size=2 PiB", "at most 1 PiB"},
       {"collective.root=8", "at most 7"},
       {"collective.ranks=[1, g1]", "listed twice"},
       {"collective.ranks=[leaf]", "not a GPU"},
       {"collective.ranks=[]", "one or more GPUs"},
       {"collective.dim=1", "does not apply to a size"},
       {"collective.shape=[4]", "disagrees"},
       {"collective.shape=[1e9, 1e9, 1e9]", "1 PiB"},
       {"collective.chunk_size=3", "at least one element"},
       {"collective.iterations=1e9", "at most 1000000"},
       {"collective.data=[[1]]", "each of 8 ranks"},
       {"collective={op: reduce, ranks: 0, dtype: uint8, data: [[256]]}", "at most 255"},
       {"collective={op: reduce, ranks: 0, dtype: int32, data: [[0.5]]}", "whole number"},
       {"collective={op: reduce, ranks: 0, dtype: fp16, data: [[7e4]]}", "65504"},
       {"collective={op: reduce, ranks: 0, dtype: e4m3, data: [[inf]]}", "448"},
       {"collective={op: reduce, ranks: 0, shape: [2], data: [[1]]}", "'shape' holds 2"},
       {"flows=[]", "cannot go together"},
       {"library=mpi", "unknown library 'mpi'"},
       {"trials=1e7", "--max-trials"},
       {"seed=-1", "at least 0"}});
}

TEST(BadInputs, Faults) {
  expect_bad_overrides(
      ring_of_1_gb,
      {{"faults.0={rank: 9, delay: 1 ms}", "there is no rank 9"},
       {"faults.0={rank: -1, delay: 1 ms}", "there is no rank -1"},
       {"faults.0={node: n9, delay: 1 ms}", "no node is called 'n9'"},
       {"faults.0={delay: 1 ms}", "rank, node, link, nic, pcie, switch"},
       {"faults.0={rank: 1, down: true}", "does not apply to a rank"},
       {"faults.0={rank: 1, slowdown: 0.5}", "at least 1"},
       {"faults.0={rank: 1, every: 1 ms}", "'duration' is missing"},
       {"faults.0={rank: 1, every: 1 ms, duration: 1 ms}", "longer than 'duration'"},
       {"faults.0={link: [g1, g2], down: true}", "no cable joins"},
       {"faults.0={link: [g1, leaf], cables: 2}", "at most 1"},
       {"faults.0={link: [g1, leaf], bandwidth: 0.5}", "50%"},
       {"faults.0={link: [g1, leaf], bandwidth: 800 Gb/s}", "cannot make a link faster"},
       {"faults.0={switch: g1, down: true}", "not a switch"},
       {"faults.0={nic: g1.nic0, down: true}", "no NIC"}});
}

TEST(BadInputs, CommandLines) {
  expect_bad_input(call_program({}), "no command");
  expect_bad_input(call_program({"rnu"}), "did you mean 'run'?");
  expect_bad_input(call_program({"--verison"}), "did you mean '--version'?");
  expect_bad_input(call_program({"run"}), "no file");
  const std::vector<std::pair<std::vector<std::string>, std::string>> table{
      {{"--jsno"}, "did you mean '--json'?"},
      {{"--thread=2"}, "did you mean '--threads'?"},
      {{"--threads"}, "--threads"},
      {{"--threads", "-1"}, "at least 1"},
      {{"--set", "collective.size=1", "GiB"}, "unexpected argument 'GiB'"},
      {{"--check", "some"}, "full, sample, off"},
      {{"--show-data"}, "can be shown"},
      {{"--show-data", "--check", "off"}, "need the full check"},
      {{"--max-gpus", "7"}, "limit of 7"},
      {{"--max-links", "7"}, "limit of 7"},
      {{"--max-messages", "7"}, "--max-messages"},
      {{"--timings", "no/such/folder.csv"}, "No such file"},
  };
  for (const auto& [flags, complaint] : table) {
    expect_bad_input(call_on("run", ring_of_1_gb, flags), complaint);
  }
}

}  // namespace

}  // namespace collsim
