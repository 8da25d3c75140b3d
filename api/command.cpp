#include "api/command.hpp"

#include <fmt/format.h>

#include "api/reply.hpp"
#include "kernels/backend.hpp"
#include "sim/engine/meter.hpp"

namespace collsim {

void rethrow_in_public() {
  try {
    throw;
  } catch (const BadInput& error) {
    throw InvalidScenario{finding_of(Finding::Severity::error, error.diagnostic).message()};
  } catch (const BackendUnavailable& error) {
    refuse_call(error.what(), "--backend cpu gives the same bits");
  } catch (const Interrupted& error) {
    throw Stopped{error.what()};
  } catch (const Unfinished& error) {
    throw CannotFinish{error.what()};
  } catch (const WriteFailure& error) {
    throw CannotFinish{error.what()};
  }
}

std::span<const Command> all_commands() {
  static const std::vector commands{run_command(),       bench_command(),    calibrate_command(),
                                    diagnose_command(),  replay_command(),   sweep_command(),
                                    plan_command(),      topology_command(), import_command(),
                                    visualize_command(), example_command()};
  return commands;
}

const Command& find_command(std::string_view name) {
  Words names;
  for (const Command& command : all_commands()) {
    if (command.name == lower_case(name)) return command;
    names.push_back(command.name);
  }
  if (!name.starts_with('-'))
    refuse_call(fmt::format("unknown command {}", in_quotes(name)), suggestion(name, names));
  const Words flags{"--help", "--version"};
  refuse_call(fmt::format("unknown flag {}", in_quotes(name)),
              nearest_word(name, flags) ? suggestion(name, flags)
                                        : "the command comes first: collsim run FILE");
}

void refuse_flag(std::string_view name, const Command& command) {
  Words names{"--help"};
  for (const Flag& flag : command.flags) names.push_back(flag.name);
  refuse_call(fmt::format("unknown flag {} for '{}'", in_quotes(name), command.name),
              suggestion(name, names));
}

void refuse_call(std::string problem, std::string hint) {
  throw InvalidScenario{
      finding_of(Finding::Severity::error, {{}, std::move(problem), std::move(hint)}).message()};
}

}  // namespace collsim
