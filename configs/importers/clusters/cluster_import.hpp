#pragma once

#include "configs/document/input_files.hpp"
#include "configs/importers/clusters/wiring.hpp"

namespace collsim {

struct ImportedCluster {
  std::string_view
      format;  // "ibnetdiscover", "slurm", "simai", "ns3", "astra-sim", "nccl-xml" or "nvidia-smi"
  Wiring wiring;
  std::string yaml;  // with the notes as comments
  Cluster cluster;   // read back from `yaml`
};

/// From any of the formats, which it tells apart by content. Throws BadInput.
ImportedCluster import_cluster(std::string_view text, const Location& file,
                               const ImportOptions& options);

/// Sets `options.node` and `options.machine`, from a preset's name or a mapping in YAML.
void read_import_node(const Field& field, const InputFiles& files, ImportOptions& options);

/// The note's text, and as many of its names as fit in `room` characters.
std::string note_text(const ImportNote& note, std::size_t room);

}  // namespace collsim
