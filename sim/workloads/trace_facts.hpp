#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "topologies/units.hpp"

namespace collsim {

/// What a trace held, summed over its files, and what its replay makes of it.
struct TraceFacts {
  /// Nodes of one kind and size.
  struct Traffic {
    std::string op;  // an operation, "send" or "receive"
    Bytes size;      // as the trace gives it

    friend auto operator<=>(const Traffic&, const Traffic&) = default;
  };

  std::int64_t files = 0;
  std::int64_t bytes = 0;                     // unpacked
  std::string version;                        // of the first file; empty where it has none
  std::map<std::string, std::int64_t> nodes;  // by type
  std::map<Traffic, std::int64_t> traffic;
  std::int64_t data_dependencies = 0;
  std::int64_t control_dependencies = 0;
  std::int64_t dangling_data = 0;  // on nodes that the file lacks
  std::int64_t dangling_control = 0;
  std::map<std::string, std::int64_t> not_modelled;  // by what they are, in words
  std::vector<std::string> assumptions;
};

}  // namespace collsim
