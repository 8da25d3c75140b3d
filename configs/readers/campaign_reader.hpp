#pragma once

#include "configs/document/document.hpp"
#include "configs/readers/parse_context.hpp"
#include "sim/studies/campaign/campaign.hpp"

namespace collsim {

/// `so_far` has its cluster and workload.
Campaign read_campaign(const Field& field, const Scenario& so_far, const Prices& prices,
                       ParseContext& context);

/// The nodes that a document's campaign adds to the bill.
std::int64_t spares_in(const Document& document, const Cluster& cluster);

}  // namespace collsim
