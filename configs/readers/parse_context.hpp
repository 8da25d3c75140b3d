#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "configs/document/diagnostic.hpp"
#include "topologies/blueprint.hpp"

namespace collsim {

/// The limits that a user can lift.
struct InputLimits {
  ClusterLimits cluster;
  std::int64_t trials = 1'000'000;
};

/// What the readers of one scenario share.
struct ParseContext {
  InputLimits limits;
  std::vector<Diagnostic> warnings;

  void warn(const Location& where, std::string problem, std::string hint) {
    warnings.push_back({where, std::move(problem), std::move(hint)});
  }
};

}  // namespace collsim
