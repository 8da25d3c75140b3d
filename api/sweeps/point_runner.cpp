#include "api/sweeps/point_runner.hpp"

#include "configs/scenario_reader.hpp"
#include "reports/named_figures.hpp"
#include "reports/run_report.hpp"
#include "reports/training_report.hpp"

namespace collsim {

Figures PointRunner::run(const Document& document, Fidelity model, int threads, double share) {
  RunOptions own = options;
  own.fidelity = model;
  own.threads = threads;
  own.meter = options.meter.part(share);
  own.meter.advance(0);
  ParseContext context{limits};
  const Scenario scenario = read_scenario(document, cache.cluster_of(document, context), context);
  return figures_of(scenario, own,
                    [](const Scenario& settled, const RunResult& result, Figures& figures) {
                      figures.of_run = figures_in(run_json(settled, result));
                      const auto& facts = settled.workload.jobs.front().training;
                      if (facts && !facts->tried.empty())
                        figures.training->layout = layout_text(facts->layout);
                    });
}

}  // namespace collsim
