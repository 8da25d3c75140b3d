#pragma once

#include "configs/document/input_files.hpp"
#include "configs/importers/clusters/wiring.hpp"

namespace collsim {

struct ImportedJob {
  YamlTree training;
  int gpus = 0;
  std::optional<double> step_seconds;  // as measured
};

struct ImportedCluster {
  std::string_view format;  // as the JSON names it
  Wiring wiring;
  std::string yaml;                // with the notes as comments
  Cluster cluster;                 // read back from `yaml`
  std::optional<ImportedJob> job;  // where `yaml` is a whole scenario
};

/// Puts the notes above `text` as comments, and refuses the file if that cannot be read.
ImportedCluster read_back(std::string_view format, Wiring wiring, const std::string& text,
                          const Location& file, const ImportOptions& options);

/// From any of the formats, which it tells apart by content. Throws BadInput.
ImportedCluster import_cluster(std::string_view text, const Location& file,
                               const ImportOptions& options);

/// Whether `import_cluster` would take it for a topology file.
bool is_topology_file(std::string_view text);

/// Sets `options.node` and `options.machine`, from a preset's name or a mapping in YAML.
void read_import_node(const Field& field, const InputFiles& files, ImportOptions& options);

/// The note's text, and as many of its names as fit in `room` characters.
std::string note_text(const ImportNote& note, std::size_t room);

}  // namespace collsim
