#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "configs/document/input_files.hpp"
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
  InputFiles files;
  std::vector<Diagnostic> warnings;

  void warn(const Location& where, std::string problem, std::string hint) {
    warnings.push_back({where, std::move(problem), std::move(hint)});
  }

  /// Says that `key` has no effect `when`, if it is there. That is no error, so that one file can
  /// be swept over cases that use the key and cases that do not.
  void warn_unused(const Section& section, std::string_view key, std::string_view when) {
    if (const auto field = section.find(key))
      warn(field->where(), "'" + field->name() + "' has no effect " + std::string{when},
           "remove it");
  }
};

}  // namespace collsim
