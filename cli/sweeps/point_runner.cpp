#include "cli/sweeps/point_runner.hpp"

#include "configs/scenario_reader.hpp"

namespace collsim {

Figures PointRunner::run(const Document& document, int threads, double share) {
  RunOptions own = options;
  own.threads = threads;
  own.meter = options.meter.part(share);
  own.meter.advance(0);
  Reading reading{limits};
  return figures_of(read_scenario(document, shelf.cluster_of(document, reading), reading), own);
}

}  // namespace collsim
