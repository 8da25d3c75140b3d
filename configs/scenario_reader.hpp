#pragma once

#include "configs/document/document.hpp"
#include "configs/readers/parse_context.hpp"
#include "sim/studies/fleet/fleet.hpp"

namespace collsim {

/// Throws BadInput, and adds to `reading.warnings`.
Scenario read_scenario(const Document& document, ParseContext& context);
/// The same where the document's cluster is built already.
Scenario read_scenario(const Document& document, std::shared_ptr<const Cluster> cluster,
                       ParseContext& context);

/// Such a document is no one scenario, and `read_scenario` refuses it.
bool has_fleet(const Document& document);
Fleet read_fleet(const Document& document, std::shared_ptr<const Cluster> cluster,
                 ParseContext& context);

/// The same for the cluster alone; the document needs no workload, and any that it has is ignored.
Cluster read_cluster(const Document& document, ParseContext& context);

/// Refuses an unknown version, or an unknown key at the top, as the readers above do first.
void check_top_keys(const Document& document);

}  // namespace collsim
