#pragma once

#include "configs/sweeps/cluster_cache.hpp"
#include "configs/sweeps/grid.hpp"
#include "sim/studies/sweep/figures.hpp"

namespace collsim {

/// Runs the points of a sweep, on any thread of any rank.
struct PointRunner {
  InputLimits limits;
  RunOptions options;
  bool checks_own_data = false;  // of a point that brings any, whatever `options` say
  ClusterCache cache;

  /// With `threads` for its trials, and counting as `share` of the work.
  Figures run(const Document& document, Fidelity model, int threads, double share);
};

inline Figures refusal_of(const Diagnostic& diagnostic) {
  return Figures::failure(Figures::Status::refused, diagnostic.problem, diagnostic.hint);
}

/// The one model for all of a grid's points, so that they can be compared: `calls` if any point
/// would choose it.
Fidelity study_fidelity(const Grid& grid, PointRunner& runner);

}  // namespace collsim
