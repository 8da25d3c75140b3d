#include <fmt/core.h>

#include <algorithm>

#include "api/commands/calibrate_step.hpp"
#include "api/commands/logged_benches.hpp"
#include "api/common_options.hpp"
#include "configs/document/locating_errors.hpp"
#include "configs/library_knobs.hpp"
#include "configs/scenario_reader.hpp"
#include "reports/calibration_report.hpp"
#include "reports/pages/bench_pages.hpp"

namespace collsim {
namespace {

constexpr Flag fitted_flag{"--output", "FITTED", "Write the scenario with the fit", "-o"};
constexpr Operand logs_operand{"LOG", "Output of nccl-tests", Operand::Count::any};
constexpr Flag step_time_flag{"--step-time", "TIME",
                              "Fit a training scenario to one measured step instead"};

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
                       Reply& reply) {
  constexpr double poor = 0.2;
  for (std::size_t table = 0; table < benches.size(); ++table) {
    const auto error = fit_error(std::span{calibration.curves}.subspan(table, 1), false);
    if (!error || error->after < poor) continue;
    reply.warn({Location::whole(benches[table].log),
                fmt::format("the fit still misses this table by {:.0f}%", 100 * error->after),
                "it may have run with other settings or hardware than the scenario's; "
                "--table and --collective choose among tables"});
  }
}

Bindings bind_calibrate(CalibrateRequest& request) {
  return with_effort({{fitted_flag, &request.output},
                      {step_time_flag, &request.step_time},
                      {collective_flag, &request.collective},
                      {table_flag, &request.table},
                      {report_flag, &request.report}},
                     request.effort);
}

CalibrateAnswer fit_to_logs(const Experiment& experiment, CalibrateRequest request, Reply reply) {
  const Document& document = experiment.contents().document;
  if (const auto step = field_of(step_time_flag, request.step_time)) {
    if (!request.logs.empty() || request.collective || request.table || request.report)
      step->refuse("--step-time goes with no log and no page",
                   "fit to the logs first, and then that file to the step");
    const auto output = Outputs{reply.inputs(), &experiment}.open(fitted_flag, request.output);
    return fit_to_step(document, *step, request, output, std::move(reply));
  }
  if (request.logs.empty())
    throw BadInput{{}, "no log is given", "give the output of nccl-tests, or --step-time"};
  const auto options = read_engine_options(request.effort, reply);
  ParseContext context{read_limits(request.effort)};
  Outputs outputs{reply.inputs(), &experiment};
  const auto output = outputs.open(fitted_flag, request.output);
  std::vector<std::string> words{"calibrate", "scenario.yaml"};
  words.insert(words.end(), request.logs.begin(), request.logs.end());
  const auto page = outputs.open_report(request.report, words, bind_calibrate(request));
  const auto own = read_bench(document, context);
  reply.take_warnings(context);
  const auto replays = replay_logs(request.logs, chosen_tables(request.collective, request.table),
                                   own, context.limits, reply);
  std::vector<Bench> benches;
  benches.reserve(replays.size());
  for (const auto& replay : replays) {
    benches.push_back(replay.bench);
    if (replay.bench.has_wrong_values)
      reply.warn({Location::whole(replay.bench.log),
                  "this run got wrong values, so its times mean little",
                  "fit to a log of healthy nodes"});
  }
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
  const std::vector<double> factors = calibration.factors();
  warn_of_poor_fits(benches, calibration, reply);
  reply.conclude(calibration_verdict(calibration));

  std::string yaml = "# The figures under 'library' were fitted by collsim calibrate.\n" +
                     library.applied(document, factors).yaml_in(folder_of(request.output));
  if (output) reply.write(*output, yaml);
  if (page) {
    auto fitted = benches;
    for (std::size_t bench = 0; bench < fitted.size(); ++bench)
      fitted[bench].scenario = tuned(bench, factors);
    reply.write(*page, calibration_page(benches, calibration, run_benches(fitted, options)));
  }
  CalibrateAnswer answer{
      reply.answer(calibration_text(benches, calibration), calibration_json(benches, calibration)),
      {},
      std::move(yaml)};
  for (std::size_t knob = 0; knob < factors.size(); ++knob)
    answer.factors.emplace(library.knobs()[knob].name, factors[knob]);
  return answer;
}

}  // namespace

CalibrateAnswer calibrate(const Experiment& scenario, const CalibrateRequest& request,
                          Monitor* monitor) {
  return with_public_errors([&] { return fit_to_logs(scenario, request, Reply{monitor}); });
}

Command calibrate_command() {
  return bound({.name = "calibrate",
                .summary = "Fit the model to logs of nccl-tests or to a step, and write the fit",
                .example = "collsim calibrate pod.yaml one-node.log four-nodes.log -o fitted.yaml",
                .operands = {scenario_operand, logs_operand}},
               bind_calibrate,
               [](const Arguments& arguments, CalibrateRequest request, Monitor* monitor) {
                 request.logs = {arguments.operands.begin() + 1, arguments.operands.end()};
                 return calibrate(scenario_in(arguments), request, monitor);
               });
}

}  // namespace collsim
