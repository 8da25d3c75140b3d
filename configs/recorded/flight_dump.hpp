#pragma once

#include "configs/document/diagnostic.hpp"
#include "sim/studies/replay/hang.hpp"

namespace collsim {

/// The last number in the file's name. A dump does not say whose it is.
std::int64_t rank_of_dump(const Location& file);

/// Of PyTorch's flight recorder, as JSON. Throws BadInput.
FlightDump read_flight_dump(const std::string& json, std::int64_t rank, const Location& file);

}  // namespace collsim
