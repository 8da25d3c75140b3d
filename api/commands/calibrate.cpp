#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "api/commands/logged_benches.hpp"
#include "api/common_options.hpp"
#include "api/experiment.hpp"
#include "api/outputs.hpp"
#include "api/reply.hpp"
#include "configs/document/document.hpp"
#include "configs/library_knobs.hpp"
#include "configs/scenario_reader.hpp"
#include "configs/values/field.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"
#include "reports/calibration_report.hpp"
#include "reports/pages/page.hpp"
#include "reports/summary.hpp"
#include "sim/studies/calibrate/step_fit.hpp"
#include "sim/workloads/training/facts.hpp"

namespace collsim {
namespace {

constexpr const char* factor_key = "training.compute_factor";

Document with_factor(const Document& document, double factor) {
  return document.with({factor_key, scalar_tree(fmt::format("{:.5g}", factor), {})});
}

void require_one_layout(const Document& document, const Scenario& scenario,
                        const Field& step_time) {
  if (!descendant(document.root(), "training"))
    step_time.refuse("--step-time needs a scenario with 'training'",
                     "to fit collectives, give logs of nccl-tests");
  if (!scenario.workload.jobs.front().training->search) return;
  throw BadInput{document.locate("training.parallelism"),
                 "the measured step had one layout, and this is left to auto",
                 "write the layout that was measured; the fitted file can then take auto"};
}

/// Fits a training scenario's compute to one measured step, and writes it to `output`.
CalibrateAnswer fit_to_step(const Document& document, const Field& step_time,
                            const CalibrateRequest& request,
                            const std::optional<OutputFile>& output, Reply reply) {
  // Logs give seconds as a bare number.
  const auto bare = leading_number(step_time.text());
  const Seconds measured =
      bare && bare->unit.empty() ? Seconds{bare->number} : Seconds{read_time(step_time)};
  if (measured <= Seconds{}) step_time.must_be("above zero", "for example '12.4 s'");
  RunOptions options = read_engine_options(request.effort, reply);
  options.check.mode = CheckMode::off;
  options.meter = options.meter.part(0.25);
  ParseContext context{read_limits(request.effort)};
  const Scenario asked = read_scenario(document, context);
  require_one_layout(document, asked, step_time);
  reply.take_warnings(context);
  const auto step_at = [&](double factor) {
    const Scenario scenario = read_scenario(with_factor(document, factor), asked.cluster, context);
    return run_scenario(scenario, options).time / scenario.workload.iterations;
  };
  const auto own = descendant(document.root(), factor_key);
  const double first = own ? read_float({factor_key, own, own->where}) : 1;
  const StepFit fit = locating_errors(document, [&] { return fit_step(step_at, first, measured); });
  if (std::abs(fit.after / measured - 1) > 0.01) {
    step_time.refuse(fmt::format("no speed of compute gives a step of {}: with {:g} times the "
                                 "modelled compute it takes {}",
                                 to_text(measured), fit.factor, to_text(fit.after)),
                     "check the time's unit, and the scenario's batch, parallelism and network");
  }
  if (std::abs(std::log(fit.factor)) > std::log(1.5)) {
    reply.warn(
        {step_time.where(),
         fmt::format("compute would have to take {:.2f} times as long as modelled", fit.factor),
         "so large a gap is more likely a wrong setting, a straggler or the network, which would "
         "not scale as compute does"});
  }
  std::string yaml = "# 'compute_factor' was fitted by collsim calibrate.\n" +
                     with_factor(document, fit.factor).yaml_in(folder_of(request.output));
  if (output) reply.write(*output, yaml);
  const std::string text =
      "A fit to one training step\n\n" + summary_line("measured", to_text(measured)) +
      summary_line("before", to_text(fit.before)) + summary_line("after", to_text(fit.after)) +
      summary_line("compute_factor", fmt::format("{:.4f}", fit.factor));
  return {reply.answer(text, {{"measured_s", measured.count()},
                              {"before_s", fit.before.count()},
                              {"after_s", fit.after.count()},
                              {"compute_factor", fit.factor}}),
          {{"compute_factor", fit.factor}},
          std::move(yaml)};
}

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
    if (error && error->after > error->before + 0.01)
      reply.warn(
          {Location::whole(benches[table].log),
           fmt::format("the fit makes this table worse: its error goes from {:.0f}% to {:.0f}%",
                       100 * error->before, 100 * error->after),
           "the logs disagree; fit to those of one cluster and one set of settings"});
    if (!error || error->after < poor) continue;
    reply.warn({Location::whole(benches[table].log),
                fmt::format("the fit still misses this table by {:.0f}%", 100 * error->after),
                "it may have run with other settings or hardware than the scenario's; "
                "--table and --collective choose among tables"});
  }
}

void warn_of_slow_clusters(const std::vector<Bench>& benches, RunOptions options, Reply& reply) {
  options.check.mode = CheckMode::off;
  options.meter = options.meter.part(0);
  const std::vector<BenchResult> results = run_benches(benches, options);
  for (std::size_t table = 0; table < benches.size(); ++table) {
    if (results[table].status != BenchResult::Status::slow) continue;
    reply.warn(
        {Location::whole(benches[table].log),
         "this run is slower than healthy clusters are, so the fit takes in whatever holds it back",
         "'collsim bench --against' says where; mend that first, unless it is there to stay"});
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
  const auto logged = benches_of_logs(
      request.logs, chosen_tables(request.collective, request.table), own, context.limits, reply);
  std::vector<Bench> benches;
  benches.reserve(logged.size());
  for (const auto& replay : logged) {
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
    const auto changed = library.applied(logged[bench].document, factors);
    scenario.nccl = read_scenario(changed, scenario.cluster, again).nccl;
    return scenario;
  };
  const auto calibration = locating_errors(
      document, [&] { return calibrate(benches, library.knobs(), tuned, options); });
  const std::vector<double> factors = calibration.factors();
  warn_of_slow_clusters(benches, options, reply);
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
