#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "configs/values/field.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

/// Finds a cluster's parts by name, in any case. The index is built at the first look-up, so a
/// large cluster whose parts nobody names costs nothing.
class PartNames {
 public:
  explicit PartNames(const Cluster& cluster) : cluster_{&cluster} {}

  [[nodiscard]] const Cluster& cluster() const { return *cluster_; }

  /// GPUs and switches, from a name or a range.
  std::vector<VertexId> vertices(const Field& field);
  [[nodiscard]] std::vector<VertexId> all_gpus() const;
  /// From a number, a name, a node's name, a range or a list of these. Refuses repeats.
  std::vector<VertexId> gpus(const Field& field);
  /// The same, but a number is a node's.
  std::vector<VertexId> gpus_of_nodes(const Field& field);
  VertexId one_vertex(const Field& field);
  VertexId one_gpu(const Field& field);
  /// What a name or a range stands for.
  [[nodiscard]] std::vector<std::string> names_in(const Field& field) const;

  /// The cable of a NIC such as "node3.nic2"; none where `name` is no such NIC.
  std::optional<CableId> find_nic(std::string_view name);

 private:
  enum class Numbered : std::uint8_t { gpus, nodes };

  void build_index();

  VertexId vertex_named(const Field& field, const std::string& name);
  std::vector<VertexId> gpus_named(const Field& field, const std::string& name, Numbered numbered);
  std::vector<VertexId> distinct_gpus(const Field& field, Numbered numbered);

  const Cluster* cluster_;
  std::unordered_map<std::string, VertexId> vertices_;
  std::unordered_map<std::string, const Node*> nodes_;
};

}  // namespace collsim
