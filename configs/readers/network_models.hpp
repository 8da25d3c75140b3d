#pragma once

#include "configs/values/field.hpp"
#include "topologies/blueprint.hpp"

namespace collsim {

/// The network's keys, with those that its `switch` and `nic` supply. `spec` gets their names.
Section with_network_models(const Section& network, NetworkSpec& spec);

}  // namespace collsim
