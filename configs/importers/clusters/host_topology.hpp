#pragma once

#include "configs/importers/clusters/wiring.hpp"

namespace collsim {

/// What a file shows of the inside of one host.
struct HostTopology {
  std::string gpu_model;  // empty where it does not tell
  int gpus = 0;
  std::optional<Interconnect> interconnect;
  int nvlinks = 0;  // of one GPU; 0 where it does not tell
  int ports = 0;
  int nics = 0;  // the ports that serve the GPUs
  std::optional<Bandwidth> nic_bandwidth;
  std::optional<int> pcie_generation;
  int pcie_lanes = 16;
  bool through_root = false;
  bool has_bridges = false;  // NVLink between some of the GPUs only
};

// Each gives none for a text in another format, and throws BadInput for a broken one.
std::optional<HostTopology> read_nccl_topology(std::string_view text, const Location& file);
std::optional<HostTopology> read_nvidia_smi_matrix(std::string_view text, const Location& file);

/// As `node:` is written, but for `nics`. Notes what it assumes.
YamlTree node_of(const HostTopology& host, Wiring& notes);

}  // namespace collsim
