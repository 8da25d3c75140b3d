#include "api/common_options.hpp"
#include "configs/document/document.hpp"
#include "configs/recorded/evidence.hpp"
#include "configs/scenario_reader.hpp"
#include "configs/timings/diagnosed_scenario.hpp"
#include "configs/timings/timings.hpp"
#include "configs/values/numbers.hpp"
#include "reports/diagnosis_report.hpp"
#include "reports/suspects_report.hpp"
#include "sim/studies/diagnose/diagnosis.hpp"
#include "sim/studies/replay/recording.hpp"
#include "sim/studies/tune/tune.hpp"
#include "sim/workloads/one_call.hpp"

namespace collsim {
namespace {

constexpr Flag replay_flag{"--output", "SCENARIO", "Write the scenario with the faults found",
                           "-o"};
constexpr Flag tolerance_flag{"--tolerance", "PERCENT",
                              "Accuse nobody of less than this; by default 2%"};
constexpr Operand timings_operand{
    "TIMINGS", "Tables of times or of operations, profiler traces, or a job's log",
    Operand::Count::at_least_one};

double read_tolerance(const DiagnoseRequest& request) {
  constexpr double usual = 0.02;
  const auto field = field_of(tolerance_flag, request.tolerance);
  if (!field) return usual;
  const auto [number, unit] = read_number_with_unit(*field, "a percentage", "5%");
  if (unit != "%" || number < 0 || number > 1000)
    field->must_be("from 0% to 1000%", "for example 5%");
  return static_cast<double>(number) / 100;
}

Bindings bind_diagnose(DiagnoseRequest& request) {
  return with_effort({{replay_flag, &request.output}, {tolerance_flag, &request.tolerance}},
                     request.effort);
}

DiagnoseAnswer diagnose_timings(const Experiment& experiment, const DiagnoseRequest& request,
                                Reply reply) {
  if (request.timings.empty())
    throw BadInput{{}, "no timings are given", "give a table or a trace"};
  const Document& document = experiment.contents().document;
  const auto options = read_engine_options(request.effort, reply);
  const double tolerance = read_tolerance(request);
  ParseContext context{read_limits(request.effort), reply.inputs()};
  const auto output = Outputs{reply.inputs(), &experiment}.open(replay_flag, request.output);
  const auto scenario =
      locating_errors(document, [&] { return tuned(read_scenario(document, context), options); });
  std::optional<StepHistory> log;
  const auto diagnosis = locating_errors(document, [&] {
    if (!descendant(document.root(), "collective")) {
      require_recordable(scenario.workload);
      Evidence evidence = read_evidence(request.timings, context);
      log = std::move(evidence.log);
      if (evidence.job) return diagnose_job(scenario, std::move(*evidence.job), tolerance, options);
      if (!log) throw BadInput{{}, "a hang's dumps have no times", "collsim replay reads them"};
      return diagnose_steps(scenario, *log, tolerance, options);
    }
    std::vector<std::string> files;
    for (const auto& path : request.timings)
      std::ranges::copy(files_at(path), std::back_inserter(files));
    const auto observation =
        read_observation(files, lone_collective(scenario.workload).value(), context);
    return diagnose(scenario, observation, tolerance, options);
  });
  reply.take_warnings(context);
  std::string yaml =
      "# Written by collsim diagnose, to replay what was observed.\n" +
      diagnosed_scenario(document, scenario, diagnosis, log).yaml_in(folder_of(request.output));
  if (output) reply.write(*output, yaml);
  const Cluster& cluster = *scenario.cluster;
  std::string text = diagnosis_text(cluster, diagnosis);
  Json::Object members = diagnosis_json(cluster, diagnosis);
  if (log && diagnosis.ranks_seen == 0)
    text += "A log names no part: give traces of a slow step too.\n";
  if (log) std::ranges::move(history_json(*log), std::back_inserter(members));
  for (const std::string& verdict : log ? history_verdicts(*log) : std::vector<std::string>{})
    text += verdict + '\n';
  DiagnoseAnswer answer{
      reply.answer(std::move(text), std::move(members)), {}, diagnosis.is_open, std::move(yaml)};
  for (const Suspect& suspect : diagnosis.suspects)
    answer.suspects.push_back(hypothesis_in_words(cluster, suspect.hypothesis));
  return answer;
}

}  // namespace

DiagnoseAnswer diagnose(const Experiment& scenario, const DiagnoseRequest& request,
                        Monitor* monitor) {
  return with_public_errors([&] { return diagnose_timings(scenario, request, Reply{monitor}); });
}

Command diagnose_command() {
  return bound(
      {.name = "diagnose",
       .summary =
           "Name the suspects behind observed timings, and write a scenario that logged them",
       .example = "collsim diagnose pod.yaml timings.csv -o replay.yaml",
       .operands = {scenario_operand, timings_operand}},
      bind_diagnose, [](const Arguments& arguments, DiagnoseRequest request, Monitor* monitor) {
        request.timings = {arguments.operands.begin() + 1, arguments.operands.end()};
        return diagnose(scenario_in(arguments), request, monitor);
      });
}

}  // namespace collsim
