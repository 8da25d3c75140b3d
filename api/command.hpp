// The commands as the command line and Python meet them: words in, an answer out.
#pragma once

#include <memory>
#include <span>

#include "api/sweeps/communicator.hpp"
#include "collsim/commands.hpp"

namespace collsim {

/// In a catch block: throws what was caught, as one of the public header's errors if it has one.
[[noreturn]] void rethrow_in_public();

template <class Action>
auto with_public_errors(const Action& action) {
  try {
    return action();
  } catch (...) {
    rethrow_in_public();
  }
}

struct Flag {
  enum class Kind : std::uint8_t { truth, count, text, path, changes };

  std::string_view name;   // "--threads"
  std::string_view value;  // "N"; empty for a flag that takes none
  std::string_view help;
  std::string_view short_name;  // "-o"
  Kind kind = Kind::truth;      // follows from the member that it is bound to
};

inline constexpr Flag json_flag{"--json", "", "Print JSON alone"};
inline constexpr Flag set_flag{
    "--set", "KEY=VALUE", "Change any key; may be repeated", {}, Flag::Kind::changes};

/// A word that follows a command's name and is no flag: a file, mostly.
struct Operand {
  enum class Count : std::uint8_t { one, at_most_one, at_least_one, any };

  std::string_view name;  // "FILE"
  std::string_view help;
  Count count = Count::one;  // only the last operand may have another
};

inline constexpr Operand scenario_operand{"FILE", "A scenario, in YAML or JSON"};

/// What the user gave after a command's name.
struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>, std::less<>> flags;
  bool scenario_is_text = false;  // and no path
  /// Joins the other processes that share a sweep. Gives null where there are none.
  std::unique_ptr<Communicator> (*connect)() = nullptr;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  std::vector<Operand> operands{scenario_operand};
  std::vector<Flag> flags{json_flag, set_flag};
  std::function<Answer(const Arguments&, Monitor*)> call;
};

std::span<const Command> all_commands();

// Each throws InvalidScenario, with the nearest known word as its hint.
const Command& find_command(std::string_view name);
[[noreturn]] void refuse_flag(std::string_view name, const Command& command);
[[noreturn]] void refuse_call(std::string problem, std::string hint);

Command run_command();
Command bench_command();
Command calibrate_command();
Command diagnose_command();
Command replay_command();
Command sweep_command();
Command plan_command();
Command topology_command();
Command import_command();
Command visualize_command();
Command example_command();

}  // namespace collsim
