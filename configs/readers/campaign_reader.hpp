#pragma once

#include "configs/document/document.hpp"
#include "configs/readers/parse_context.hpp"
#include "sim/studies/fleet/campaign.hpp"

namespace collsim {

Seconds read_span_or_zero(const Field& field);

/// All of a `campaign` but its length.
Hardships read_hardships(const Section& section, const Scenario& so_far, ParseContext& context);

/// `so_far` has its cluster and workload.
Campaign read_campaign(const Field& field, const Scenario& so_far, const Prices& prices,
                       ParseContext& context);

/// The nodes that a document's campaign adds to the bill.
std::int64_t spares_in(const Document& document, const Cluster& cluster);

}  // namespace collsim
