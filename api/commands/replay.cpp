#include <fmt/format.h>

#include "api/binding.hpp"
#include "api/command.hpp"
#include "api/common_options.hpp"
#include "api/outputs.hpp"
#include "api/reply.hpp"
#include "configs/document/document.hpp"
#include "configs/recorded/recorded_job_reader.hpp"
#include "configs/recorded/reproduction.hpp"
#include "configs/scenario_reader.hpp"
#include "reports/pages/page.hpp"
#include "reports/replay_report.hpp"
#include "sim/studies/calibrate/step_fit.hpp"

namespace collsim {
namespace {

constexpr Flag reproduction_flag{"--output", "SCENARIO", "Write a scenario that reproduces the job",
                                 "-o"};
constexpr Operand traces_operand{
    "TRACE", "A table of operations, or a PyTorch profiler trace for each rank; may be gzipped",
    Operand::Count::at_least_one};

Bindings bind_replay(ReplayRequest& request) {
  return with_effort({{reproduction_flag, &request.output}, {report_flag, &request.report}},
                     request.effort);
}

/// What a slow NIC or a pause costs depends on what it meets, so theirs is the size to fit first.
std::vector<Cause> with_severity(std::vector<Cause> causes, double severity) {
  for (Cause& cause : causes) {
    if (cause.kind == Cause::Kind::network) cause.factor = 1 + (cause.factor - 1) * severity;
    if (cause.kind == Cause::Kind::pauses) cause.length *= severity;
  }
  return causes;
}

/// A small rest goes to the step's fixed costs, and a large one to its compute.
std::string reproduction_of(const JobGraph& graph, const Decomposition& parts,
                            const JobAnalysis& analysis, const ReplayRequest& request,
                            Reply& reply) {
  constexpr double small = 0.05;
  RunOptions options = read_engine_options(request.effort, reply);
  options.check.mode = CheckMode::off;
  options.meter = options.meter.part(0);
  const JobOutline outline = outline_of(graph, parts);
  std::vector<Cause> causes = analysis.causes;
  const auto text_for = [&](Seconds optimizer, double factor) {
    return reproducing_scenario(graph.job(), outline, causes, optimizer, factor);
  };
  const auto step_at = [&](double factor) {
    const Document document = Document::parse(text_for(outline.optimizer, factor), "the scenario");
    ParseContext context{read_limits(request.effort)};
    return locating_errors(
        document, [&] { return run_scenario(read_scenario(document, context), options).time; });
  };
  const Seconds observed = analysis.observed.mean_step();
  if (!causes.empty() &&
      (causes[0].kind == Cause::Kind::network || causes[0].kind == Cause::Kind::pauses)) {
    const auto step_with = [&](double severity) {
      causes = with_severity(analysis.causes, severity);
      return step_at(1);
    };
    const StepFit fit = fit_step(step_with, 1, observed);
    causes =
        with_severity(analysis.causes, std::abs(fit.after / observed - 1) < small ? fit.factor : 1);
  }
  const Seconds rest = observed - step_at(1);
  if (abs(rest) < small * observed && outline.optimizer + rest >= -0.01 * observed)
    return text_for(std::max(outline.optimizer + rest, Seconds{}), 1);
  const StepFit fit = fit_step(step_at, 1, observed);
  if (std::abs(fit.factor - 1) > small || std::abs(fit.after / observed - 1) > small) {
    reply.warn(
        {{},
         fmt::format("the scenario's compute had to be scaled by {:.2f} to take {} for the "
                     "observed {}, so doubt what it says of a fix",
                     fit.factor, to_text(fit.after), to_text(observed)),
         "it has 1F1B and ZeRO-1, and the job may have another schedule or rare stragglers"});
  }
  return text_for(outline.optimizer, fit.factor);
}

ReplayAnswer replay_traces(ReplayRequest request, Reply reply) {
  const RunOptions options = read_engine_options(request.effort, reply);
  Outputs outputs{reply.inputs()};
  const auto output = outputs.open(reproduction_flag, request.output);
  std::vector<std::string> words{"replay"};
  words.insert(words.end(), request.traces.begin(), request.traces.end());
  const auto page = outputs.open_report(request.report, words, bind_replay(request));
  ParseContext context{.files = reply.inputs()};
  RecordedJob job = read_recorded_job(request.traces, context);
  options.meter.advance(0);
  const JobGraph graph{std::move(job)};
  options.meter.advance(0);
  reply.take_warnings(context);
  const Decomposition parts = decompose(graph);
  const JobAnalysis analysis = analyse(graph, parts, options.threads, options.meter);
  for (const std::string& warning : analysis.warnings) reply.warn({{}, warning});
  for (const std::string& verdict : replay_verdicts(graph.job(), analysis)) reply.conclude(verdict);
  if (output) {
    try {
      reply.write(*output, reproduction_of(graph, parts, analysis, request, reply));
    } catch (const BadInput& error) {
      reply.fail({{}, "no scenario reproduces this job: " + error.diagnostic.problem});
    }
  }
  if (page) reply.write(*page, replay_page(graph, analysis));
  ReplayAnswer answer{reply.answer(replay_text(graph, analysis), replay_json(graph, analysis)),
                      analysis.observed.mean_step(), analysis.ideal.mean_step(),
                      analysis.slowdown()};
  for (const Cause& cause : analysis.causes) {
    answer.suspects.push_back(
        {std::string{cause_names.at(std::size_t(cause.kind))}, cause.cost,
         cause.worker ? option::Count{graph.job().workers[*cause.worker].rank} : std::nullopt,
         cause.stage});
  }
  return answer;
}

}  // namespace

ReplayAnswer replay(const ReplayRequest& request, Monitor* monitor) {
  return with_public_errors([&] { return replay_traces(request, Reply{monitor}); });
}

Command replay_command() {
  return bound({.name = "replay",
                .summary = "Find what a real training job loses to stragglers, from its traces",
                .example = "collsim replay ops.csv -o job.yaml --report job.html",
                .operands = {traces_operand},
                .flags = {json_flag}},
               bind_replay,
               [](const Arguments& arguments, ReplayRequest request, Monitor* monitor) {
                 request.traces = {arguments.operands.begin(), arguments.operands.end()};
                 return replay(request, monitor);
               });
}

}  // namespace collsim
