#pragma once

#include "configs/importers/clusters/cluster_import.hpp"

namespace collsim {

/// A scenario, from Megatron's log, command line or launch script. None for any other text.
std::optional<ImportedCluster> import_job(const std::string& text, const Location& file,
                                          const ImportOptions& options);

}  // namespace collsim
