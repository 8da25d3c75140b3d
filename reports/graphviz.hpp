#pragma once

#include <string>

#include "topologies/cluster.hpp"

namespace collsim {

/// The cluster in Graphviz's DOT language: a row for each tier, and one line for parallel cables.
std::string to_graphviz(const Cluster& cluster);

}  // namespace collsim
