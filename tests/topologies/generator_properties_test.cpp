#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/topologies/blueprints.hpp"
#include "topologies/invalid_config.hpp"
#include "topologies/survey.hpp"

namespace collsim::blueprints {
namespace {

int draw_between(std::mt19937& random, int least, int most) {
  return least + static_cast<int>(random() % (most - least + 1));
}

Blueprint random_blueprint(std::mt19937& random) {
  const auto draw = [&](int least, int most) { return draw_between(random, least, most); };
  Blueprint blueprint = plain(static_cast<NetworkType>(draw(0, 7)), draw(1, 50), draw(6, 24));
  blueprint.node = {.gpus = draw(1, 4),
                    .nics = draw(1, 4),
                    .interconnect = static_cast<Interconnect>(draw(0, 1)),
                    .nvlink = {450_GBps}};
  blueprint.nodes_per_nvlink_domain = draw(1, 3);
  NetworkSpec& network = *blueprint.network;
  network.above_leaves = {.oversubscription = draw(2, 8) / 2.0, .bandwidth = 50_GBps * draw(1, 2)};
  network.above_spines.oversubscription = draw(1, 3);
  if (draw(0, 1) == 1) network.nodes_per_leaf = draw(1, 4);
  if (draw(0, 1) == 1) network.leaves_per_group = draw(1, 5);
  return blueprint;
}

void expect_within_ports(const Cluster& cluster, int ports) {
  std::vector<int> used(cluster.vertices.size());
  for (LinkId link = 0; link < cluster.links(); ++link) ++used[cluster.source(link)];
  for (VertexId vertex = 0; vertex < used.size(); ++vertex) {
    if (cluster.vertices[vertex].role < Role::leaf) continue;
    EXPECT_LE(used[vertex], ports) << cluster.name(vertex);
  }
}

void expect_nics_on_leaves(const Cluster& cluster, const NodeSpec& spec) {
  for (const Node& node : cluster.nodes) {
    ASSERT_EQ(node.nics.size(), spec.nics);
    for (int rail = 0; rail < spec.nics; ++rail) {
      const Nic& nic = node.nics[rail];
      const Cable& cable = cluster.cables[nic.cable];
      EXPECT_EQ(nic.gpu, node.gpus[rail * spec.gpus / spec.nics]);
      EXPECT_EQ(cluster.name(cable.a), spec.nics < spec.gpus
                                           ? node.name + ".nic" + std::to_string(rail)
                                           : cluster.name(nic.gpu));
      EXPECT_EQ(cluster.vertices[cable.b].role, Role::leaf);
    }
  }
}

/// The limit is checked on a count made before wiring, so that count must be exact.
void expect_cables_foreseen(const Blueprint& blueprint, std::int64_t cables) {
  EXPECT_NO_THROW(build_cluster(blueprint, {.cables = cables}));
  EXPECT_THROW(build_cluster(blueprint, {.cables = cables - 1}), InvalidConfig);
}

void expect_sound(const Cluster& cluster, const Blueprint& blueprint) {
  const NetworkSpec& network = *blueprint.network;
  EXPECT_EQ(cluster.gpus(), blueprint.nodes * blueprint.node.gpus);
  EXPECT_EQ(first_unreachable_gpu(cluster), std::nullopt);
  std::set<std::string> names;
  for (const Vertex& vertex : cluster.vertices) EXPECT_TRUE(names.insert(vertex.name).second);
  expect_cables_foreseen(blueprint, std::ssize(cluster.cables));
  if (network.type == NetworkType::torus || network.type == NetworkType::full_mesh) return;
  expect_nics_on_leaves(cluster, blueprint.node);
  if (network.type == NetworkType::single_switch) return;
  expect_within_ports(cluster, network.switch_ports);
  if (network.type == NetworkType::dragonfly) return;
  EXPECT_LE(survey(cluster).oversubscription.value_or(0), network.above_leaves.oversubscription);
}

TEST(GeneratorProperties, EveryClusterIsConnectedAndWithinItsPortsAndRatio) {
  std::map<NetworkType, int> built;
  for (unsigned seed = 0; seed < 500; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random{seed};
    const Blueprint blueprint = random_blueprint(random);
    try {
      expect_sound(build_cluster(blueprint), blueprint);
      ++built[blueprint.network->type];
    } catch (const InvalidConfig& refusal) {
      EXPECT_EQ(refusal.key, "cluster.network.switch_ports");
    }
  }
  EXPECT_EQ(built.size(), 8);
  for (const auto& [type, count] : built) EXPECT_GE(count, 15);
}

TEST(GeneratorProperties, AFatTreeAtOneToOneCarriesFullRateAcrossAnyCut) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random{seed};
    const int nodes = draw_between(random, 2, 200);
    const int boundary = draw_between(random, 1, nodes - 1);
    const Cluster cluster =
        build_cluster(plain(NetworkType::fat_tree, nodes, draw_between(random, 4, 16)));
    EXPECT_EQ(max_flow_across(cluster, boundary), 50_GBps * std::min(boundary, nodes - boundary));
  }
}

TEST(GeneratorProperties, EveryLeafHasTheSameCablesToASpine) {
  for (int nodes = 1; nodes <= 32; ++nodes) {
    const Cluster cluster = build_cluster(dgx(NetworkType::rail_optimized, nodes));
    std::map<VertexId, std::map<VertexId, int>> spines_by_leaf;
    for (const Cable& cable : cluster.cables) {
      if (!cluster.is_gpu(cable.a)) ++spines_by_leaf[cable.a][cable.b];
    }
    ASSERT_EQ(spines_by_leaf.size(), 8);
    for (const auto& [leaf, spines] : spines_by_leaf) {
      EXPECT_EQ(spines, spines_by_leaf.begin()->second) << nodes << " nodes";
    }
    EXPECT_EQ(survey(cluster).oversubscription, 1) << nodes << " nodes";
  }
}

}  // namespace
}  // namespace collsim::blueprints
