#include "sim/studies/run/run.hpp"

#include <algorithm>
#include <limits>
#include <string>

#include "api/common_options.hpp"
#include "configs/document/document.hpp"
#include "configs/readers/part_names.hpp"
#include "configs/scenario_reader.hpp"
#include "configs/values/numbers.hpp"
#include "reports/fleet_report.hpp"
#include "reports/named_figures.hpp"
#include "reports/pages/page.hpp"
#include "reports/playback_text.hpp"
#include "reports/run_report.hpp"
#include "reports/run_tables.hpp"
#include "reports/run_trace.hpp"
#include "reports/suspects_report.hpp"
#include "sim/studies/playback/playback.hpp"
#include "sim/studies/replay/recording.hpp"
#include "sim/studies/tune/tune.hpp"
#include "sim/workloads/one_call.hpp"

namespace collsim {
namespace {

constexpr Flag check_flag{"--check", "MODE", "Check the data: auto, full, sample or off"};
constexpr Flag backend_flag{"--backend", "NAME", "Where the check's sums run: auto, cpu or cuda"};
constexpr Flag show_data_flag{"--show-data", "", "Print each rank's result"};
constexpr Flag show_steps_flag{"--show-steps", "", "Print the buffers after each step"};
constexpr Flag timings_flag{"--timings", "OUT.csv", "Write when each rank joined and finished"};
constexpr Flag trace_flag{"--trace", "OUT.json", "Write a timeline that Perfetto opens"};
constexpr Flag trace_ranks_flag{"--trace-ranks", "LIST",
                                "The ranks that the trace holds, as 0-7,64"};
constexpr Flag links_flag{"--links", "OUT.csv", "Write each link's bytes and load"};
constexpr Flag ops_flag{"--ops", "OUT.csv", "Write the table of operations, as replay reads it"};
constexpr Flag outputs_flag{"--outputs", "OUT.npy", "Write each rank's result"};
constexpr Flag explain_flag{"--explain", "", "Say where the time went, and what to fix first"};
constexpr Flag trial_flag{"--trial", "N", "Replay this trial alone; the first is 0"};

RunOptions read_run_options(const RunRequest& request, const Reply& reply) {
  auto options = read_engine_options(request.effort, reply);
  options.against_healthy = options.against_runner_up = true;
  options.explain = request.explain || request.report;
  if (request.trace) {
    options.logged_messages = request.trace_ranks ? most_logged_messages : most_trace_slices;
  }
  if (request.ops) options.logged_messages = std::max(options.logged_messages, 1L);
  options.keep_details = options.explain || request.ops || request.trace || request.links;
  if (const auto field = field_of(trial_flag, request.trial)) {
    options.only_trial = read_integer(*field, 0, std::numeric_limits<std::int32_t>::max());
  }
  options.check.keep_outputs = request.show_data || request.outputs;
  if (!request.show_data) options.check.most_kept = 1 << 28;
  if (const auto field = field_of(backend_flag, request.backend)) {
    options.check.backend =
        read_choice<BackendChoice>(*field, Words{"auto", "cpu", "cuda"}, {{"gpu", "cuda"}});
  }
  if (const auto field = field_of(check_flag, request.check)) {
    const auto mode = read_check_mode(*field);
    if (options.check.keep_outputs && (mode == CheckMode::sample || mode == CheckMode::off)) {
      field->refuse("--show-data and --outputs need the full check", "drop one of the two flags");
    }
    options.check.mode = mode;
  }
  return options;
}

void check_flags_suit(const RunRequest& request, const Workload& workload) {
  if ((request.show_data || request.outputs) && !lone_collective(workload)) {
    throw BadInput{{},
                   std::string{request.show_data ? show_data_flag.name : outputs_flag.name} +
                       " needs a collective, and only one",
                   "run the one in question alone"};
  }
  if (request.timings && flows_of(workload) != nullptr) {
    throw BadInput{{},
                   "--timings needs a collective, and this scenario has flows",
                   "--json gives each flow's arrival, under 'finish_s'"};
  }
}

std::optional<std::vector<VertexId>> read_traced_ranks(const RunRequest& request,
                                                       const Scenario& scenario) {
  const auto field = field_of(trace_ranks_flag, request.trace_ranks);
  if (!field) return std::nullopt;
  if (!request.trace) field->refuse("--trace-ranks needs a trace", "add --trace OUT.json");
  std::vector<VertexId> gpus = PartNames{*scenario.cluster}.gpus(*field);
  std::vector<VertexId> working;
  for (const Job& job : scenario.workload.jobs) {
    for (std::size_t worker = 0; worker < job.gpus.size(); ++worker) {
      if (job.program->programs[job.program->workers[worker].program].ops() > 0)
        working.push_back(job.gpus[worker]);
    }
  }
  if (std::ranges::find_first_of(gpus, working) == gpus.end()) {
    field->refuse("none of these ranks takes part in the workload",
                  "ranks are the cluster's GPUs, from 0");
  }
  return gpus;
}

Bindings bind_run(RunRequest& request) {
  return with_effort({{explain_flag, &request.explain},
                      {trial_flag, &request.trial},
                      {check_flag, &request.check},
                      {backend_flag, &request.backend},
                      {show_data_flag, &request.show_data},
                      {show_steps_flag, &request.show_steps},
                      {timings_flag, &request.timings},
                      {report_flag, &request.report},
                      {trace_flag, &request.trace},
                      {trace_ranks_flag, &request.trace_ranks},
                      {links_flag, &request.links},
                      {ops_flag, &request.ops},
                      {outputs_flag, &request.outputs}},
                     request.effort);
}

/// Each repair, and for a training job with a slow GPU, what `replay` would try on its recording.
std::vector<Remedy> remedies_for(const Scenario& scenario, const RunResult& result) {
  constexpr double most_recorded_passes = 300'000;
  const Workload& workload = scenario.workload;
  std::vector<Remedy> remedies;
  bool has_slow_gpu = false;
  for (const Blame& blame : result.explanation->blame.entries) {
    if (blame.unresolved) continue;
    remedies.push_back({"Mend or swap " + accusation(*scenario.cluster, blame),
                        Seconds{blame.cost} / workload.iterations});
    has_slow_gpu = has_slow_gpu || blame.cause == "slow";
  }
  const TrainingFacts* training =
      workload.jobs.size() == 1 ? workload.jobs.front().training.get() : nullptr;
  if (has_slow_gpu && training != nullptr && !result.details->log->ranks.empty() &&
      1.0 * training->parallelism.gpus() * training->passes.front().size() * workload.iterations <=
          most_recorded_passes) {
    const JobGraph graph{recording_of(*result.details->simulation, *result.details->log)};
    std::ranges::move(rearrangements(graph, find_causes(graph, decompose(graph))),
                      std::back_inserter(remedies));
  }
  return ranked(std::move(remedies), result.time / workload.iterations,
                scenario.campaign ? scenario.campaign->restart : usual_restart);
}

RunAnswer run_a_fleet(const Experiment& experiment, RunRequest request, Reply reply) {
  const Document& document = experiment.contents().document;
  if (request.trial || request.show_data || request.show_steps || request.timings ||
      request.trace || request.links || request.ops || request.outputs)
    throw BadInput{document.locate("fleet"), "a fleet has no one step to show or write",
                   "use --report or --json, or run one of its jobs alone"};
  const auto options = read_run_options(request, reply);
  ParseContext context{read_limits(request.effort)};
  Outputs outputs{reply.inputs(), &experiment};
  const auto report =
      outputs.open_report(request.report, {"run", "scenario.yaml"}, bind_run(request));
  const Fleet fleet = read_fleet(
      document, std::make_shared<const Cluster>(read_cluster(document, context)), context);
  reply.take_warnings(context);
  const FleetResult result = locating_errors(document, [&] { return run_fleet(fleet, options); });
  for (const std::string& verdict : fleet_verdicts(result)) reply.conclude(verdict);
  if (report) reply.write(*report, fleet_page(fleet, result));
  Json::Object members = fleet_json(fleet, result);
  const NamedFigures figures = figures_in(members);
  RunAnswer answer{reply.answer(fleet_text(fleet, result), std::move(members)),
                   result.all.mean_turnaround};
  answer.figures = {figures.begin(), figures.end()};
  return answer;
}

RunAnswer answer_of(const Scenario& scenario, const RunResult& result,
                    const std::vector<std::string>& verdicts, std::string steps, Reply& reply) {
  Json::Object members = run_json(scenario, result);
  const NamedFigures figures = figures_in(members);
  std::string text = run_text(scenario, result, verdicts);
  if (result.explanation) {
    const std::vector<Remedy> remedies = remedies_for(scenario, result);
    members.emplace_back("remedies", remedies_json(remedies));
    if (!scenario.workload.is_one_call() && remedies.size() > 1)
      text += '\n' + remedies_text(remedies);
  }
  RunAnswer answer{reply.answer(text + steps, std::move(members)), result.time};
  for (const Interval& span : result.timings.back()) answer.finish.emplace_back(span.end);
  if (result.algorithm) answer.algorithm = name_of(*result.algorithm);
  answer.check_failure = result.check.failure;
  answer.figures = {figures.begin(), figures.end()};
  answer.beside_json = std::move(steps);
  return answer;
}

RunAnswer simulate_scenario(const Experiment& experiment, RunRequest request, Reply reply) {
  const Document& document = experiment.contents().document;
  const auto options = read_run_options(request, reply);
  ParseContext context{read_limits(request.effort)};
  Outputs outputs{reply.inputs(), &experiment};
  const auto timings = outputs.open(timings_flag, request.timings);
  const auto trace = outputs.open(trace_flag, request.trace);
  const auto links = outputs.open(links_flag, request.links);
  const auto ops = outputs.open(ops_flag, request.ops);
  const auto tensors = outputs.open(outputs_flag, request.outputs);
  const auto report =
      outputs.open_report(request.report, {"run", "scenario.yaml"}, bind_run(request));
  const auto scenario =
      locating_errors(document, [&] { return tuned(read_scenario(document, context), options); });
  check_flags_suit(request, scenario.workload);
  const auto traced_ranks = read_traced_ranks(request, scenario);
  reply.take_warnings(context);

  RunResult result;
  std::string steps;
  Trace traced;
  RecordedJob recorded;
  locating_errors(document, [&] {
    if (request.show_steps) require_playable(scenario.workload);
    if (ops) require_recordable(scenario.workload);
    result = run_scenario(scenario, options);
    if (ops) recorded = recording_of(*result.details->simulation, *result.details->log);
    if (request.show_steps && result.check.status != CheckResult::Status::fail)
      steps = playback_text(play_back(scenario, result));
    if (trace) traced = run_trace(scenario, result, traced_ranks);
  });
  if (result.check.status == CheckResult::Status::fail)
    reply.fail({{}, "the data check failed: " + result.check.failure});
  for (const auto& warning : result.warnings) reply.warn({{}, warning});
  if (!traced.left_out.empty()) reply.note({{}, "the trace leaves out " + traced.left_out});

  const std::vector<std::string> verdicts = run_verdicts(scenario, result);
  for (const std::string& verdict : verdicts) reply.conclude(verdict);

  if (tensors)
    reply.write(*tensors, outputs_npy(lone_collective(scenario.workload)->type, result.check));
  if (!request.show_data) result.check.outputs.clear();
  if (timings) reply.write(*timings, timings_csv(scenario.workload, result));
  if (links) reply.write(*links, links_csv(*scenario.cluster, result));
  if (ops) reply.write(*ops, ops_csv(recorded));
  if (trace) reply.write(*trace, traced.text);
  if (report) reply.write(*report, run_page(scenario, result));
  if (!request.explain) result.explanation.reset();

  return answer_of(scenario, result, verdicts, std::move(steps), reply);
}

}  // namespace

RunAnswer run(const Experiment& scenario, const RunRequest& request, Monitor* monitor) {
  const auto simulate = has_fleet(scenario.contents().document) ? run_a_fleet : simulate_scenario;
  return with_public_errors([&] { return simulate(scenario, request, Reply{monitor}); });
}

Command run_command() {
  return bound({.name = "run",
                .summary = "Simulate a scenario, check its data, and say what limited it",
                .example = "collsim run pod.yaml --set cluster.nodes=16"},
               bind_run,
               [](const Arguments& arguments, const RunRequest& request, Monitor* monitor) {
                 return run(scenario_in(arguments), request, monitor);
               });
}

}  // namespace collsim
