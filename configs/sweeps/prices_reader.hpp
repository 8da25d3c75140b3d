#pragma once

#include <filesystem>
#include <vector>

#include "configs/document/document.hpp"
#include "topologies/bill.hpp"

namespace collsim {

/// The shipped prices, under those of the file that `prices:` names, under those that it gives
/// itself. The file is added to `files`.
Prices read_prices(const Document& document, std::vector<std::filesystem::path>& files);

}  // namespace collsim
