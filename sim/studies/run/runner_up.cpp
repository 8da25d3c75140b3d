#include "sim/studies/run/runner_up.hpp"

#include <fmt/core.h>

#include "sim/libraries/nccl/settings.hpp"
#include "sim/studies/run/prepare.hpp"
#include "sim/workloads/one_call.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

/// A smaller gap is within the error of the model's own times.
constexpr double much_slower = 1.25;

/// As NCCL_ALGO spells it.
std::string_view nccl_name(Algorithm algorithm) {
  if (algorithm == Algorithm::sharp) return "collnetdirect";
  return algorithm == Algorithm::nvls_tree ? "nvlstree" : name_of(algorithm);
}

Scenario forced(Scenario scenario, Operation op, const Candidate& choice) {
  NcclSettings settings = *scenario.nccl;
  settings.algorithms.by_operation.at(std::size_t(op)) =
      EnumSet{}.set(std::size_t(choice.algorithm));
  settings.protocols.by_operation.at(std::size_t(op)) =
      EnumSet{}.set(std::size_t(*choice.protocol));
  scenario.nccl = std::make_shared<const NcclSettings>(settings);
  return scenario;
}

}  // namespace

void warn_of_a_faster_runner_up(const Scenario& scenario, RunOptions options, RunResult& result) {
  if (!options.against_runner_up || !scenario.nccl || !scenario.faults.empty() ||
      result.candidates.size() < 2)
    return;
  const auto collective = lone_collective(scenario.workload);
  if (!collective) return;
  const Candidate& rival = result.candidates[1];
  // The tuner's estimates are hopeful, so one that is not far ahead is not worth a run.
  if (*rival.time * scenario.workload.iterations * much_slower > result.time) return;

  const Scenario what_if = forced(scenario, collective->op, rival);
  options.meter = options.meter.part(0);
  TrialOptions same_draws = trial_options(options, result.trial, options.meter);
  same_draws.deadline = on_clock(result.time / much_slower);
  try {
    const auto simulation = prepare(what_if, options).simulation;
    const std::optional<Trial> trial = simulation->runner()(same_draws);
    if (!trial || trial->time > same_draws.deadline) return;
    result.warnings.push_back(fmt::format(
        "NCCL's tuner chooses poorly here: {} with the {} protocol takes {} in place of {}. "
        "NCCL_ALGO={} NCCL_PROTO={} forces it, as do the library's 'algorithm' and 'protocol'",
        name_of(rival.algorithm), name_of(*rival.protocol), to_text(Seconds{trial->time}),
        to_text(result.time), nccl_name(rival.algorithm), name_of(*rival.protocol)));
  } catch (const InvalidConfig&) {
    return;  // it cannot run here, or not within the limits
  } catch (const Unfinished&) {
    return;
  }
}

}  // namespace collsim
