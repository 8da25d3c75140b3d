#pragma once

#include "configs/document/document.hpp"
#include "configs/readers/reading.hpp"
#include "sim/workloads/scenario.hpp"

namespace collsim {

/// Throws BadInput, and adds to `reading.warnings`.
Scenario read_scenario(const Document& document, Reading& reading);
/// The same where the document's cluster is built already.
Scenario read_scenario(const Document& document, std::shared_ptr<const Cluster> cluster,
                       Reading& reading);

/// The same for the cluster alone; the document needs no workload, and any that it has is ignored.
Cluster read_cluster(const Document& document, Reading& reading);

/// Refuses an unknown version, or an unknown key at the top, as the readers above do first.
void check_top_keys(const Document& document);

}  // namespace collsim
