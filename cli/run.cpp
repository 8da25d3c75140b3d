#include "sim/studies/run/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <ostream>
#include <string>

#include "cli/common_flags.hpp"
#include "cli/outputs.hpp"
#include "cli/report_flag.hpp"
#include "configs/document/locating_errors.hpp"
#include "configs/readers/part_names.hpp"
#include "configs/scenario_reader.hpp"
#include "configs/values/numbers.hpp"
#include "reports/link_loads.hpp"
#include "reports/pages/run_page.hpp"
#include "reports/playback_text.hpp"
#include "reports/run_report.hpp"
#include "reports/run_trace.hpp"
#include "reports/summary.hpp"
#include "sim/studies/playback/replay.hpp"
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
constexpr Flag explain_flag{"--explain", "", "Say where the time went, and what to fix first"};
constexpr Flag trial_flag{"--trial", "N", "Replay this trial alone; the first is 0"};

RunOptions read_run_options(const Arguments& arguments, const Console& console) {
  auto options = read_engine_options(arguments, console);
  options.against_healthy = true;
  options.explain = arguments.has(explain_flag) || arguments.has(report_flag);
  if (arguments.has(trace_flag)) {
    options.logged_messages =
        arguments.has(trace_ranks_flag) ? most_logged_messages : most_trace_slices;
  }
  options.keep_details =
      arguments.has(trace_flag) || arguments.has(report_flag) || arguments.has(links_flag);
  if (const auto field = arguments.find(trial_flag)) {
    options.only_trial = read_integer(*field, 0, std::numeric_limits<std::int32_t>::max());
  }
  options.check.keep_outputs = arguments.has(show_data_flag);
  if (const auto field = arguments.find(backend_flag)) {
    options.check.backend =
        read_choice<BackendChoice>(*field, Words{"auto", "cpu", "cuda"}, {{"gpu", "cuda"}});
  }
  if (const auto field = arguments.find(check_flag)) {
    const auto mode = read_check_mode(*field);
    if (options.check.keep_outputs && (mode == CheckMode::sample || mode == CheckMode::off)) {
      field->refuse("--show-data needs the full check", "drop one of the two flags");
    }
    options.check.mode = mode;
  }
  return options;
}

void check_flags_suit(const Arguments& arguments, const Workload& workload) {
  if (arguments.has(show_data_flag) && !lone_collective(workload)) {
    throw BadInput{
        {}, "--show-data needs a collective, and only one", "run the one in question alone"};
  }
  if (arguments.has(timings_flag) && flows_of(workload) != nullptr) {
    throw BadInput{{},
                   "--timings needs a collective, and this scenario has flows",
                   "--json gives each flow's arrival, under 'finish_s'"};
  }
}

std::optional<std::vector<VertexId>> read_traced_ranks(const Arguments& arguments,
                                                       const Scenario& scenario) {
  const auto field = arguments.find(trace_ranks_flag);
  if (!field) return std::nullopt;
  if (!arguments.has(trace_flag))
    field->refuse("--trace-ranks needs a trace", "add --trace OUT.json");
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

ExitStatus simulate_file(const Arguments& arguments, const Console& console) {
  const auto options = read_run_options(arguments, console);
  ParseContext context{read_limits(arguments)};
  const auto document = load_document(arguments);
  const auto timings = open_output(arguments, timings_flag, document);
  const auto trace = open_output(arguments, trace_flag, document);
  const auto links = open_output(arguments, links_flag, document);
  const auto report = open_report("run", arguments, document);
  const auto scenario = read_scenario(document, context);
  check_flags_suit(arguments, scenario.workload);
  const auto traced_ranks = read_traced_ranks(arguments, scenario);
  report_warnings(context, console);

  RunResult result;
  std::string steps;
  Trace traced;
  locating_errors(document, [&] {
    if (arguments.has(show_steps_flag)) require_playable(scenario.workload);
    result = run_scenario(scenario, options);
    if (arguments.has(show_steps_flag) && result.check.status != CheckResult::Status::fail) {
      steps = playback_text(play_back(scenario, result));
    }
    if (trace) traced = run_trace(scenario, result, traced_ranks);
  });
  for (const auto& warning : result.warnings) console.report({{}, warning}, "warning");
  if (!traced.left_out.empty())
    console.report({{}, "the trace leaves out " + traced.left_out}, "note");
  const Page page = report ? run_page(scenario, result) : Page{};
  if (!arguments.has(explain_flag)) result.explanation.reset();

  console.print(arguments.has(json_flag) ? json_document(run_json(scenario, result))
                                         : run_text(scenario, result) + steps);
  if (arguments.has(json_flag)) *console.err << without_controls(steps);
  if (timings) timings->write(timings_csv(scenario.workload, result));
  if (links) links->write(links_csv(*scenario.cluster, result));
  if (trace) trace->write(traced.text);
  if (report) report->write(page);
  if (result.check.status != CheckResult::Status::fail) return ExitStatus::done;
  console.report({{}, "the data check failed: " + result.check.failure}, "error");
  return ExitStatus::failed;
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .summary = "Simulate a scenario, check its data, and say what limited it",
          .example = "collsim run pod.yaml --set cluster.nodes=16",
          .flags = {json_flag, set_flag, threads_flag, explain_flag, trial_flag, check_flag,
                    backend_flag, show_data_flag, show_steps_flag, exact_flag, timings_flag,
                    report_flag, trace_flag, trace_ranks_flag, links_flag, max_gpus_flag,
                    max_links_flag, max_messages_flag, max_trials_flag},
          .run = simulate_file};
}

}  // namespace collsim
