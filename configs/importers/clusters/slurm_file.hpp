#pragma once

#include "configs/importers/clusters/wiring.hpp"

namespace collsim {

/// A switch, or a block.
struct SlurmGroup {
  std::string name;
  Location where;
  std::vector<std::string> nodes;
  std::vector<std::string> children;
};

struct SlurmFile {
  std::vector<SlurmGroup> groups;
  std::optional<bool> has_blocks;
  std::vector<std::int64_t> block_sizes;
  bool has_link_speed = false;
  std::vector<std::string> other_topologies;
  std::int64_t names = 0;  // in all lists
};

/// Whether a line opens an item of a topology.yaml.
bool names_slurm_topology(std::string_view line);

/// From topology.conf, `scontrol show topology`, or the default topology of a topology.yaml. The
/// formats are at https://slurm.schedmd.com/topology.conf.html and topology.yaml.html.
SlurmFile parse_slurm_file(std::string_view text, const Location& origin,
                           const ImportOptions& options);

}  // namespace collsim
