#include "api/sweeps/point_runner.hpp"

#include <atomic>

#include "configs/scenario_reader.hpp"
#include "reports/fleet_report.hpp"
#include "reports/named_figures.hpp"
#include "reports/run_report.hpp"
#include "sim/studies/common/parallel.hpp"
#include "sim/studies/run/prepare.hpp"

namespace collsim {
namespace {

bool is_large_point(const Grid& grid, std::int64_t number, PointRunner& runner) {
  try {
    ParseContext context{runner.limits};
    const Document document = grid.document(number);
    const auto cluster = runner.cache.cluster_of(document, context);
    return has_fleet(document) || fidelity_of(read_scenario(document, cluster, context),
                                              runner.options) == Fidelity::calls;
  } catch (const BadInput&) {
    return false;  // the check of the points will say why
  }
}

}  // namespace

Figures PointRunner::run(const Document& document, Fidelity model, int threads, double share) {
  RunOptions own = options;
  own.fidelity = model;
  own.threads = threads;
  if (checks_own_data && descendant(document.root(), "collective.data"))
    own.check.mode = CheckMode::automatic;
  own.meter = options.meter.part(share);
  own.meter.advance(0);
  ParseContext context{limits};
  const auto cluster = cache.cluster_of(document, context);
  if (has_fleet(document)) {
    const Fleet fleet = read_fleet(document, cluster, context);
    return figures_of(fleet, own, [&](const FleetResult& result, Figures& figures) {
      figures.of_run = figures_in(fleet_json(fleet, result));
    });
  }
  const Scenario scenario = read_scenario(document, cluster, context);
  return figures_of(scenario, own,
                    [](const Scenario& settled, const RunResult& result, Figures& figures) {
                      figures.of_run = figures_in(run_json(settled, result));
                      const auto& facts = settled.workload.jobs.front().training;
                      if (facts && !facts->tried.empty())
                        figures.training->layout = layout_text(facts->layout);
                    });
}

Fidelity study_fidelity(const Grid& grid, PointRunner& runner) {
  if (runner.options.fidelity != Fidelity::automatic) return runner.options.fidelity;
  std::atomic<bool> any_is_large = false;
  for_each_in_parallel(grid.size(), runner.options.threads, [&] {
    return [&](std::int64_t turn) {
      runner.options.meter.check();
      // The large ones are mostly written last.
      if (!any_is_large && is_large_point(grid, grid.size() - 1 - turn, runner))
        any_is_large = true;
    };
  });
  return any_is_large ? Fidelity::calls : Fidelity::messages;
}

}  // namespace collsim
