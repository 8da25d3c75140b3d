#include "topologies/graph.hpp"

// g++ 12 warns, wrongly, of uninitialised values in Boost.Graph's edge iterators.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <utility>

namespace collsim {
namespace {

using FlowTraits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;

struct FlowEdge {
  double capacity = 0;
  double residual = 0;
  FlowTraits::edge_descriptor opposite;
};

using FlowGraph =
    boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, FlowEdge>;

}  // namespace

std::vector<VertexId> connected_parts(const Cluster& cluster) {
  boost::disjoint_sets_with_storage<> sets{cluster.vertices.size()};
  for (const Cable& cable : cluster.cables) sets.union_set(cable.a, cable.b);
  std::vector<VertexId> parts(cluster.vertices.size());
  for (VertexId vertex = 0; vertex < parts.size(); ++vertex) parts[vertex] = sets.find_set(vertex);
  return parts;
}

Bandwidth max_flow_across(const Cluster& cluster, VertexId boundary) {
  // The GPUs of each side are merged into the first of them, and parallel cables into one.
  const VertexId source = 0;
  const VertexId sink = boundary;
  const auto merged = [&](VertexId vertex) {
    if (!cluster.is_gpu(vertex)) return vertex;
    return vertex < boundary ? source : sink;
  };
  std::map<std::pair<VertexId, VertexId>, double> capacities;
  for (const Cable& cable : cluster.cables) {
    const VertexId a = merged(cable.a);
    const VertexId b = merged(cable.b);
    if (a != b) capacities[std::minmax(a, b)] += cable.spec.bandwidth.bytes_per_second;
  }

  FlowGraph graph{cluster.vertices.size()};
  for (const auto& [ends, capacity] : capacities) {
    const auto there = add_edge(ends.first, ends.second, {.capacity = capacity}, graph).first;
    graph[there].opposite =
        add_edge(ends.second, ends.first, {.capacity = capacity, .opposite = there}, graph).first;
  }
  return {boost::boykov_kolmogorov_max_flow(
      graph, get(&FlowEdge::capacity, graph), get(&FlowEdge::residual, graph),
      get(&FlowEdge::opposite, graph), get(boost::vertex_index, graph), source, sink)};
}

}  // namespace collsim
