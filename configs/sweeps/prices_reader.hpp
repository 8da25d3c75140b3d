#pragma once

#include "configs/document/document.hpp"
#include "topologies/bill.hpp"

namespace collsim {

/// The shipped prices, under those of the file that `prices:` names, under those that it gives
/// itself.
Prices read_prices(const Document& document);

}  // namespace collsim
