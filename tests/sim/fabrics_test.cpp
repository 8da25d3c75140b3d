#include "tests/sim/support.hpp"

namespace collsim {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;

/// Four nodes of two GPUs, with NICs of 10 GB/s.
std::string pairs_of_gpus(const std::string& more_network, const std::string& more = "") {
  return fmt::format(R"(cluster:
  nodes: 4
  node: {{gpu: h100, gpus: 2}}
  network: {{type: single_switch, bandwidth: 10 GB/s, latency: 0, {}}}
  routing: adaptive
  {}
)",
                     more_network, more);
}

const std::string one_flow_across = "flows: [{from: node0.gpu0, to: node3.gpu0, size: 1 GB}]\n";

TEST(Planes, CarryANicsBandwidthBetweenThem) {
  EXPECT_THAT(ideal_seconds(pairs_of_gpus("planes: 4") + one_flow_across), about(0.1));
  EXPECT_THAT(ideal_seconds(pairs_of_gpus("planes: 4") + one_flow_across +
                            "faults: [{switch: plane1.leaf0, down: true}]"),
              about(0.1 * 4 / 3));
}

TEST(Sites, ShareTheLinkBetweenThem) {
  const std::string cluster =
      pairs_of_gpus("", "sites: {count: 2, bandwidth: 2 GB/s, latency: 1 ms}");
  EXPECT_THAT(ideal_seconds(cluster + one_flow_across), DoubleNear(0.501, 1e-5));
  EXPECT_THAT(ideal_seconds(cluster + "flows: [{from: node0.gpu0, to: node1.gpu0, size: 1 GB}]"),
              about(0.1));
  EXPECT_THAT(complaint_of([&] { scenario_of(cluster + one_flow_across, {"cluster.nodes=5"}); }),
              HasSubstr("5 nodes do not split evenly over 2 sites"));
}

TEST(Failover, SendsThroughANeighboursNic) {
  const std::string broken = one_flow_across + "faults: [{nic: node0.nic0, down: true}]";
  EXPECT_THAT(ideal_seconds(pairs_of_gpus("", "failover: true") + broken), DoubleNear(0.1, 1e-5));
  EXPECT_THAT(stall_of([&] { ideal_seconds(pairs_of_gpus("") + broken); }),
              HasSubstr("node0.gpu0"));
}

TEST(Pcie, LimitsTheNicBehindIt) {
  // Four lanes of generation 3 carry 3.94 GB/s, of which a fifth is headers.
  const std::string cluster = pairs_of_gpus("") + one_flow_across + "library: ideal\n";
  const auto seconds = [&](const std::vector<std::string>& sets) {
    return run_scenario(scenario_of(cluster, sets)).time.count();
  };
  EXPECT_THAT(seconds({"cluster.node.pcie={generation: 3, lanes: 4}"}), about(1 / (3.94 * 0.8)));
  EXPECT_THAT(seconds({"cluster.node.pcie={generation: 3, lanes: 16}",
                       "faults=[{pcie: node0.gpu0, bandwidth: 25%}]"}),
              about(1 / (3.94 * 0.8)));
}

}  // namespace
}  // namespace collsim
