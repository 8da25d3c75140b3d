#include "topologies/survey.hpp"

#include <gtest/gtest.h>

#include <tuple>
#include <vector>

#include "tests/topologies/blueprints.hpp"

namespace collsim::blueprints {
namespace {

TEST(Survey, CountsASuperPodUnit) {
  const Survey unit = survey(build_cluster(dgx(NetworkType::rail_optimized, 32)));
  EXPECT_EQ(unit.gpus, 256);
  EXPECT_EQ(unit.nodes, 32);
  EXPECT_EQ(unit.nvlink_domains, 32);
  EXPECT_EQ(unit.nvswitches, 32);
  EXPECT_EQ(unit.switches(), 8 + 4);
  EXPECT_EQ(unit.cables, 3 * 256);
  EXPECT_EQ(unit.bisection, 50_GBps * 128);

  using Group = std::tuple<Role, Role, Bandwidth, std::int64_t>;
  std::vector<Group> groups;
  groups.reserve(unit.cable_groups.size());
  for (const CableGroup& group : unit.cable_groups) {
    groups.emplace_back(group.lower, group.upper, group.bandwidth, group.count);
  }
  EXPECT_EQ(groups, (std::vector<Group>{{Role::gpu, Role::nvswitch, 450_GBps, 256},
                                        {Role::gpu, Role::leaf, 50_GBps, 256},
                                        {Role::leaf, Role::spine, 50_GBps, 256}}));
}

TEST(Survey, OneGpuHasNoDomainRatioOrBisection) {
  const Survey alone = survey(build_cluster(plain(NetworkType::single_switch, 1)));
  EXPECT_EQ(alone.nvlink_domains, 0);
  EXPECT_EQ(alone.oversubscription, std::nullopt);
  EXPECT_EQ(alone.bisection, std::nullopt);
}

TEST(Survey, TheUnreachableGpuIsTheOneOutsideTheLargestGroup) {
  for (const VertexId unplugged : {0U, 2U, 3U}) {
    Cluster cluster = build_cluster(plain(NetworkType::single_switch, 4));
    cluster.cables.erase(cluster.cables.begin() + unplugged);
    EXPECT_EQ(first_unreachable_gpu(cluster), unplugged);
  }
}

}  // namespace
}  // namespace collsim::blueprints
