#include "cli/sweeps/point_runner.hpp"

#include "configs/scenario_reader.hpp"

namespace collsim {

Figures PointRunner::run(const Document& document, int threads, double share) {
  RunOptions own = options;
  own.threads = threads;
  own.meter = options.meter.part(share);
  own.meter.advance(0);
  ParseContext context{limits};
  return figures_of(read_scenario(document, cache.cluster_of(document, context), context), own);
}

}  // namespace collsim
