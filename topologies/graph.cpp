#include "topologies/survey.hpp"

// g++ 12 warns, wrongly, of uninitialised values in Boost.Graph's edge iterators.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/push_relabel_max_flow.hpp>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <map>
#include <utility>

namespace collsim {
namespace {

using FlowTraits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;

struct FlowEdge {
  std::int64_t capacity = 0;
  std::int64_t residual = 0;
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

  // Whole numbers keep the flow exact, and a power of two scales them without rounding.
  double total = 1;
  for (const auto& [ends, rate] : capacities) total += rate;
  const double scale = std::ldexp(1, 60 - std::ilogb(total));
  FlowGraph graph{cluster.vertices.size()};
  for (const auto& [ends, rate] : capacities) {
    const std::int64_t capacity = std::llround(rate * scale);
    for (const auto& [from, to] : {ends, std::pair{ends.second, ends.first}}) {
      const auto there = add_edge(from, to, {.capacity = capacity}, graph).first;
      const auto back = add_edge(to, from, {.opposite = there}, graph).first;
      graph[there].opposite = back;
    }
  }
  const std::int64_t flow = boost::push_relabel_max_flow(
      graph, source, sink, get(&FlowEdge::capacity, graph), get(&FlowEdge::residual, graph),
      get(&FlowEdge::opposite, graph), get(boost::vertex_index, graph));
  return {static_cast<double>(flow) / scale};
}

}  // namespace collsim
