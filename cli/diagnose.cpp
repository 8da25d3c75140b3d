#include "cli/common_flags.hpp"
#include "cli/outputs.hpp"
#include "configs/document/locating_errors.hpp"
#include "configs/document/yaml_writer.hpp"
#include "configs/scenario_reader.hpp"
#include "configs/timings/diagnosed_scenario.hpp"
#include "configs/timings/timings.hpp"
#include "configs/values/numbers.hpp"
#include "reports/diagnosis_report.hpp"
#include "sim/workloads/one_call.hpp"

namespace collsim {
namespace {

constexpr Flag replay_flag{"--output", "SCENARIO", "Write the scenario with the faults found",
                           false, "-o"};
constexpr Flag tolerance_flag{"--tolerance", "PERCENT",
                              "Accuse nobody of less than this; by default 2%"};
constexpr Operand timings_operand{"TIMINGS",
                                  "A table of each rank's times, or PyTorch profiler traces",
                                  Operand::Count::at_least_one};

double read_tolerance(const Arguments& arguments) {
  constexpr double usual = 0.02;
  const auto field = arguments.find(tolerance_flag);
  if (!field) return usual;
  const auto [number, unit] = read_number_with_unit(*field, "a percentage", "5%");
  if (unit != "%" || number < 0 || number > 1000)
    field->must_be("from 0% to 1000%", "for example 5%");
  return static_cast<double>(number) / 100;
}

ExitStatus diagnose_file(const Arguments& arguments, const Console& console) {
  const auto options = read_engine_options(arguments, console);
  const double tolerance = read_tolerance(arguments);
  ParseContext context{read_limits(arguments)};
  const auto document = load_document(arguments);
  const auto output = open_output(arguments, replay_flag, document);
  const auto scenario = read_scenario(document, context);
  const auto collective = lone_collective(scenario.workload);
  if (!collective || !descendant(document.root(), "collective")) {
    throw BadInput{document.root()->where, "diagnose needs a scenario with a 'collective:'",
                   "describe the one that was timed"};
  }
  const auto observation =
      read_observation(std::span{arguments.operands}.subspan(1), *collective, context);
  report_warnings(context, console);

  const auto diagnosis = locating_errors(
      document, [&] { return diagnose(scenario, observation, tolerance, options); });
  if (output) {
    output->write("# Written by collsim diagnose, to replay what was observed.\n" +
                  to_yaml(diagnosed_scenario(document, scenario, diagnosis).root()));
  }
  console.print(arguments.has(json_flag)
                    ? json_document(diagnosis_json(*scenario.cluster, diagnosis))
                    : diagnosis_text(*scenario.cluster, diagnosis));
  return ExitStatus::done;
}

}  // namespace

Command diagnose_command() {
  return {.name = "diagnose",
          .summary =
              "Name the suspects behind observed timings, and write a scenario that replays them",
          .example = "collsim diagnose pod.yaml timings.csv -o replay.yaml",
          .operands = {scenario_operand, timings_operand},
          .flags = {replay_flag, tolerance_flag, json_flag, set_flag, threads_flag, exact_flag,
                    max_gpus_flag, max_links_flag, max_messages_flag, max_trials_flag},
          .run = diagnose_file};
}

}  // namespace collsim
