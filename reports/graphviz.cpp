#include "reports/graphviz.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace collsim {
namespace {

/// Inside quotes Graphviz still reads backslash escapes and HTML entities.
std::string dot_label(std::string_view text) {
  std::string label = "\"";
  for (const char character : text) {
    switch (character) {
      case '"': label += "\\\""; break;
      case '\\': label += "\\\\"; break;
      case '&': label += "&amp;"; break;
      default: label += static_cast<unsigned char>(character) < ' ' ? ' ' : character;
    }
  }
  return label + '"';
}

/// Each vertex's row, from the bottom: NVSwitches, GPUs, and the rest by their distance from a GPU.
std::vector<int> drawing_rows(const Cluster& cluster) {
  constexpr int gpu_row = 1;
  constexpr int unplaced = -1;
  std::vector<int> rows(cluster.vertices.size(), unplaced);
  std::vector<std::vector<VertexId>> neighbours(rows.size());
  for (LinkId link = 0; link < cluster.links(); ++link) {
    neighbours[cluster.source(link)].push_back(cluster.target(link));
  }
  std::vector<VertexId> queue;
  for (VertexId vertex = 0; vertex < rows.size(); ++vertex) {
    if (cluster.vertices[vertex].role == Role::nvswitch) rows[vertex] = gpu_row - 1;
    if (!cluster.is_gpu(vertex)) continue;
    rows[vertex] = gpu_row;
    queue.push_back(vertex);
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const VertexId vertex = queue[next];
    for (const VertexId neighbour : neighbours[vertex]) {
      if (rows[neighbour] != unplaced) continue;
      rows[neighbour] = rows[vertex] + 1;
      queue.push_back(neighbour);
    }
  }
  return rows;
}

std::string_view vertex_colour(Role role) {
  switch (role) {
    case Role::gpu: return "#d5ecc2";
    case Role::shared_nic: return "#eeeeee";
    case Role::nvswitch: return "#a8d582";
    case Role::leaf: return "#d6e6f7";
    case Role::spine: return "#a9c9ee";
    default: return "#cdbfee";
  }
}

std::string_view cable_colour(Medium medium) {
  switch (medium) {
    case Medium::nvlink: return "#5a9130";
    case Medium::pcie: return "#999999";
    default: return "#4a76a8";
  }
}

std::string dot_vertices(const Cluster& cluster, const std::vector<int>& rows) {
  std::map<int, std::string> by_row;
  for (VertexId id = 0; id < rows.size(); ++id) {
    const Vertex& vertex = cluster.vertices[id];
    by_row[rows[id]] +=
        fmt::format("    v{} [label={}, fillcolor=\"{}\"{}];\n", id, dot_label(vertex.name),
                    vertex_colour(vertex.role), vertex.reduces ? ", peripheries=2" : "");
  }
  std::string text;
  for (const auto& [row, members] : by_row) text += "  {\n    rank=same;\n" + members + "  }\n";
  return text;
}

std::string dot_cables(const Cluster& cluster, const std::vector<int>& rows) {
  std::map<std::tuple<VertexId, VertexId, Medium, Bandwidth>, std::int64_t> counts;
  for (const Cable& cable : cluster.cables) {
    // Graphviz ranks an edge's first end before its second.
    const auto [lower, upper] = std::ranges::minmax(
        cable.a, cable.b, {}, [&](VertexId vertex) { return std::pair{rows[vertex], vertex}; });
    ++counts[{lower, upper, cable.medium, cable.spec.bandwidth}];
  }
  std::string text;
  for (const auto& [line, count] : counts) {
    const auto& [lower, upper, medium, bandwidth] = line;
    const std::string times = count > 1 ? fmt::format("{} x ", count) : "";
    text += fmt::format("  v{} -- v{} [label=\"{}{}\", color=\"{}\"{}];\n", lower, upper, times,
                        to_text(bandwidth), cable_colour(medium), count > 1 ? ", penwidth=2" : "");
  }
  return text;
}

}  // namespace

std::string to_graphviz(const Cluster& cluster) {
  const std::vector<int> rows = drawing_rows(cluster);
  return "graph cluster {\n"
         "  graph [rankdir=BT, ranksep=1, splines=line];\n"
         "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica];\n"
         "  edge [fontname=Helvetica, fontsize=9];\n" +
         dot_vertices(cluster, rows) + dot_cables(cluster, rows) + "}\n";
}

}  // namespace collsim
