#pragma once

#include <string>
#include <vector>

#include "topologies/cluster.hpp"

namespace collsim {

/// Parts that differ in one way from most of their kind.
struct Irregularity {
  enum class Kind : std::uint8_t {
    few_uplinks,  // counts a leaf's cables to the tier above
    few_nics,     // counts a node's NICs
    slow_cables,  // in bytes per second
    off_rail,     // a NIC's number, and that of the others on its leaf
    off_nvlink,   // counts a GPU's peers on NVLink
  };
  struct Part {
    std::string name;
    double has = 0;
    double usual = 0;
    VertexId vertex = 0;  // itself, or the nearest
  };

  Kind kind = Kind::few_uplinks;
  std::int64_t among = 0;   // parts of that kind
  std::vector<Part> parts;  // the furthest below the usual first
};

std::vector<Irregularity> find_irregularities(const Cluster& cluster);

}  // namespace collsim
