#include <fmt/format.h>

#include "api/common_options.hpp"
#include "configs/document/document.hpp"
#include "configs/recorded/evidence.hpp"
#include "configs/recorded/reproduction.hpp"
#include "configs/scenario_reader.hpp"
#include "configs/values/quantities.hpp"
#include "reports/pages/page.hpp"
#include "reports/replay_report.hpp"
#include "sim/studies/calibrate/step_fit.hpp"

namespace collsim {
namespace {

constexpr Flag reproduction_flag{"--output", "SCENARIO", "Write a scenario that reproduces the job",
                                 "-o"};
constexpr Flag restart_flag{"--restart", "TIME", "What a restart takes; by default 10 min"};
constexpr Operand traces_operand{
    "TRACE", "Tables of operations, profiler traces, logs or a hang's dumps; or their folders",
    Operand::Count::at_least_one};

Bindings bind_replay(ReplayRequest& request) {
  return with_effort({{reproduction_flag, &request.output},
                      {report_flag, &request.report},
                      {restart_flag, &request.restart}},
                     request.effort);
}

/// What a slow NIC or a pause costs depends on what it meets, so theirs is the size to fit first.
std::string reproduction_of(const ReplayReport& report, const ReplayRequest& request,
                            Reply& reply) {
  RunOptions options = read_engine_options(request.effort, reply);
  options.check.mode = CheckMode::off;
  options.measures_error = false;
  options.meter = options.meter.part(0);
  const Reproduction job{*report.graph, *report.analysis};
  Reproduction::Factors factors;
  const auto fit = [&](double& factor, double close) {
    const auto time_at = [&](double tried) {
      factor = tried;
      const Document document = Document::parse(job.text(factors), "the scenario");
      ParseContext context{read_limits(request.effort)};
      return locating_errors(
          document, [&] { return run_scenario(read_scenario(document, context), options).time; });
    };
    return fit_step(time_at, 1, job.observed(), close);
  };
  if (job.has_severity()) fit(factors.severity, 0.01);
  StepFit last = fit(factors.all, 0.003);
  // Calls that met in the recording are sized for that, and here they meet again.
  if (factors.all < 1 - least_cause_share) {
    factors.all = 1;
    fit(factors.sizes, 0.01);
    last = fit(factors.all, 0.003);
  }
  if (std::abs(factors.all - 1) > 0.05 ||
      std::abs(last.after / job.observed() - 1) > least_cause_share) {
    reply.warn({{},
                fmt::format("the scenario had to be scaled by {:.2f} to take {} for the observed "
                            "{}, so doubt what it says of a fix",
                            factors.all, to_text(last.after), to_text(job.observed()))});
  }
  return job.text(factors);
}

void add_causes(ReplayReport& report, const std::optional<StepHistory>& log, Seconds restart) {
  std::vector<Remedy> remedies = rearrangements(*report.graph, report.analysis->causes);
  for (const Cause& cause : report.analysis->causes.all) {
    const NamedSuspect& suspect =
        report.suspects.emplace_back(named_suspect(cause, report.graph->job(), log));
    remedies.push_back({cause.kind == Cause::Kind::untraced
                            ? suspect.advice + ", and swap the slow one's node"
                            : suspect.advice,
                        cause.cost});
  }
  report.remedies = ranked(std::move(remedies), report.analysis->observed.mean_step(), restart);
  if (!log) report.history = report.analysis->history;
}

ReplayAnswer answer_of(const ReplayReport& report, const Reply& reply) {
  ReplayAnswer answer{reply.answer(replay_text(report), replay_json(report))};
  if (report.history) answer.observed_step = report.history->mean;
  if (const JobAnalysis* analysis = report.analysis) {
    answer.observed_step = analysis->observed.mean_step();
    answer.ideal_step = analysis->ideal.mean_step();
    answer.slowdown = analysis->slowdown();
  }
  for (const NamedSuspect& one : report.suspects)
    answer.suspects.push_back({std::string{cause_names.at(std::size_t(one.kind))},
                               one.cost.value_or(Seconds{}), one.rank(), one.stage, one.ranks});
  return answer;
}

ReplayAnswer replay_traces(ReplayRequest request, Reply reply) {
  const RunOptions options = read_engine_options(request.effort, reply);
  const auto restart_field = field_of(restart_flag, request.restart);
  const Seconds restart = restart_field ? Seconds{read_time(*restart_field)} : usual_restart;
  Outputs outputs{reply.inputs()};
  const auto output = outputs.open(reproduction_flag, request.output);
  std::vector<std::string> words{"replay"};
  words.insert(words.end(), request.traces.begin(), request.traces.end());
  const auto page = outputs.open_report(request.report, words, bind_replay(request));
  ParseContext context{.files = reply.inputs()};
  Evidence evidence = read_evidence(request.traces, context);
  reply.take_warnings(context);
  if (output && !evidence.job)
    field_of(reproduction_flag, request.output)
        ->refuse("a scenario takes traces", "a log or a dump does not show the job's operations");
  ReplayReport report{.history = evidence.log, .dumps = std::ssize(evidence.dumps)};
  for (const Hang& hang : find_hangs(evidence.dumps))
    report.suspects.push_back(named_suspect(hang));
  std::optional<JobGraph> graph;
  JobAnalysis analysis;
  if (evidence.job) {
    options.meter.advance(0);
    report.graph = &graph.emplace(std::move(*evidence.job));
    options.meter.advance(0);
    report.analysis =
        &(analysis = analyse(*graph, decompose(*graph), options.threads, options.meter));
    add_causes(report, evidence.log, restart);
  }
  for (const std::string& warning : analysis.warnings) reply.warn({{}, warning});
  for (const std::string& verdict : replay_verdicts(report)) reply.conclude(verdict);
  try {
    if (output) reply.write(*output, reproduction_of(report, request, reply));
  } catch (const BadInput& error) {
    reply.fail({{}, "no scenario reproduces this job: " + error.diagnostic.problem});
  } catch (const Unfinished& stall) {
    reply.fail({{}, fmt::format("no scenario reproduces this job: {}", stall.what())});
  }
  if (page) reply.write(*page, replay_page(report));
  return answer_of(report, reply);
}

}  // namespace

ReplayAnswer replay(const ReplayRequest& request, Monitor* monitor) {
  return with_public_errors([&] { return replay_traces(request, Reply{monitor}); });
}

Command replay_command() {
  return bound(
      {.name = "replay",
       .summary = "Find a real job's stragglers, from its traces, its log or a hang's dumps",
       .example = "collsim replay ops.csv -o job.yaml --report job.html",
       .operands = {traces_operand},
       .flags = {json_flag}},
      bind_replay, [](const Arguments& arguments, ReplayRequest request, Monitor* monitor) {
        request.traces = {arguments.operands.begin(), arguments.operands.end()};
        return replay(request, monitor);
      });
}

}  // namespace collsim
