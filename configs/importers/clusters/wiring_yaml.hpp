#pragma once

#include "configs/importers/clusters/wiring.hpp"

namespace collsim {

/// An explicit cluster, with ranges wherever they shorten it. The names must be a NameGiver's.
std::string wiring_yaml(const Wiring& wiring);

}  // namespace collsim
