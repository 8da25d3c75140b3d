#include "reports/graphviz.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "tests/topologies/blueprints.hpp"

namespace collsim::blueprints {
namespace {

TEST(Graphviz, ParallelCablesAreOneLineFromTheLowerTier) {
  // Two leaves, v6 and v7, of three nodes each; v8 is the spine.
  Blueprint blueprint = plain(NetworkType::leaf_spine, 6);
  blueprint.network->nodes_per_leaf = 3;
  Cluster cluster = build_cluster(blueprint);
  std::swap(cluster.cables.back().a, cluster.cables.back().b);
  const std::string dot = to_graphviz(cluster);
  EXPECT_THAT(dot, testing::HasSubstr(R"(v0 -- v6 [label="50 GB/s")"));
  EXPECT_THAT(dot, testing::HasSubstr(R"(v7 -- v8 [label="3 x 50 GB/s")"));
  EXPECT_THAT(dot, testing::ContainsRegex("rank=same;[^}]*leaf0[^}]*leaf1[^v}]*}"));
}

TEST(Graphviz, ANameStaysText) {
  Cluster cluster = build_cluster({});
  cluster.vertices[0].name = "a\"];\n\\N&lt;\\";
  EXPECT_THAT(to_graphviz(cluster), testing::HasSubstr(R"([label="a\"]; \\N&amp;lt;\\", )"));
}

}  // namespace
}  // namespace collsim::blueprints
