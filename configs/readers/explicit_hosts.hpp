#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "configs/values/field.hpp"
#include "topologies/blueprint.hpp"

namespace collsim {

/// The hosts of an explicit cluster: their GPUs, their NVLink, and the NICs that links name.
class ExplicitHosts {
 public:
  struct NicName {
    std::uint32_t host = 0;
    std::int64_t rail = 0;
  };

  /// Reads `node` and `nodes_per_nvlink_domain`.
  ExplicitHosts(const Section& section, Cluster& cluster);

  [[nodiscard]] int gpus_each() const { return machine_.node.gpus; }
  void add(std::string name);
  /// Once all are added. Reads `nvlink_domains`.
  void wire_nvlink(const Section& section, std::int64_t most_cables);

  /// None where `end` names no NICs, as "n[0-3].nic0" does.
  [[nodiscard]] std::vector<NicName> nics_in(const Field& end, std::int64_t most) const;
  void plug(const Field& end, NicName nic, VertexId leaf, const LinkSpec& spec);
  /// Once all are plugged in: spreads each host's NICs over its GPUs.
  void attach_nics(const Field& links);

 private:
  [[nodiscard]] std::optional<NicName> find_nic(const std::string& name) const;
  [[nodiscard]] std::vector<std::vector<std::uint32_t>> read_domains(const Section& section) const;

  Cluster* cluster_;
  Blueprint machine_;
  std::unordered_map<std::string, std::uint32_t> by_name_;
  std::vector<std::map<std::int64_t, CableId>> plugged_;  // by host, then by rail
};

}  // namespace collsim
