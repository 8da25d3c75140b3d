#include <fmt/core.h>

#include <algorithm>

#include "cli/common_flags.hpp"
#include "cli/log_flags.hpp"
#include "cli/outputs.hpp"
#include "cli/report_flag.hpp"
#include "configs/document/locating_errors.hpp"
#include "configs/document/yaml_writer.hpp"
#include "configs/library_knobs.hpp"
#include "configs/scenario_reader.hpp"
#include "reports/calibration_report.hpp"
#include "reports/pages/bench_pages.hpp"

namespace collsim {
namespace {

constexpr Flag fitted_flag{"--output", "FITTED", "Write the scenario with the fit", false, "-o"};
constexpr Operand logs_operand{"LOG", "Output of nccl-tests", Operand::Count::at_least_one};

void require_something_to_fit(const Document& document, const std::vector<Bench>& benches) {
  if (!benches.front().scenario.nccl) {
    throw BadInput{document.locate("library"), "library ideal has nothing to fit",
                   "name a GPU model, as in 'node: dgx-h100', and use 'library: nccl'"};
  }
  const auto has_data = [](const Bench& bench) {
    return std::ranges::any_of(bench.cases, [](const BenchCase& one) { return one.size > 0_B; });
  };
  if (std::ranges::none_of(benches, has_data)) {
    throw BadInput{{}, "every row has size 0", "measure larger sizes, as with -b 8 -e 8G -f 2"};
  }
}

/// As when one log holds a run with SHARP and one without.
void warn_of_poor_fits(const std::vector<Bench>& benches, const Calibration& calibration,
                       const Console& console) {
  constexpr double poor = 0.2;
  for (std::size_t table = 0; table < benches.size(); ++table) {
    const auto error = fit_error(std::span{calibration.curves}.subspan(table, 1), false);
    if (!error || error->after < poor) continue;
    console.report({Location::whole(benches[table].log),
                    fmt::format("the fit still misses this table by {:.0f}%", 100 * error->after),
                    "it may have run with other settings or hardware than the scenario's; "
                    "--table and --collective choose among tables"},
                   "warning");
  }
}

ExitStatus calibrate_file(const Arguments& arguments, const Console& console) {
  const auto options = read_engine_options(arguments, console);
  ParseContext context{read_limits(arguments)};
  const auto document = load_document(arguments);
  const auto output = open_output(arguments, fitted_flag, document);
  const auto page = open_report("calibrate", arguments, document);
  const auto own = read_bench(document, context);
  report_warnings(context, console);
  const auto replays =
      replay_logs(std::span{arguments.operands}.subspan(1), own, arguments, console);
  std::vector<Bench> benches;
  benches.reserve(replays.size());
  for (const auto& replay : replays) benches.push_back(replay.bench);
  require_something_to_fit(document, benches);

  const LibraryKnobs library{document, *own.bench.scenario.cluster};
  const auto tuned = [&](std::size_t bench, std::span<const double> factors) {
    Scenario scenario = benches[bench].scenario;
    ParseContext again{context.limits};
    const auto changed = library.applied(replays[bench].document, factors);
    scenario.nccl = read_scenario(changed, scenario.cluster, again).nccl;
    return scenario;
  };
  const auto calibration = locating_errors(
      document, [&] { return calibrate(benches, library.knobs(), tuned, options); });
  if (output) {
    output->write("# The figures under 'library' were fitted by collsim calibrate.\n" +
                  to_yaml(library.applied(document, calibration.factors()).root()));
  }
  if (page) {
    auto fitted = benches;
    for (std::size_t bench = 0; bench < fitted.size(); ++bench) {
      fitted[bench].scenario = tuned(bench, calibration.factors());
    }
    page->write(calibration_page(benches, calibration, run_benches(fitted, options)));
  }
  warn_of_poor_fits(benches, calibration, console);
  console.print(arguments.has(json_flag) ? json_document(calibration_json(benches, calibration))
                                         : calibration_text(benches, calibration));
  return ExitStatus::done;
}

}  // namespace

Command calibrate_command() {
  return {.name = "calibrate",
          .summary = "Fit the model to logs of nccl-tests, and write a scenario with the fit",
          .example = "collsim calibrate pod.yaml one-node.log four-nodes.log -o fitted.yaml",
          .operands = {scenario_operand, logs_operand},
          .flags = {fitted_flag, collective_flag, table_flag, json_flag, report_flag, set_flag,
                    threads_flag, exact_flag, max_gpus_flag, max_links_flag, max_messages_flag,
                    max_trials_flag},
          .run = calibrate_file};
}

}  // namespace collsim
