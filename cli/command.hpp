#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "configs/values/field.hpp"
#include "sim/engine/meter.hpp"

namespace collsim {

enum class ExitStatus : std::uint8_t { done = 0, failed = 1, bad_input = 2, interrupted = 130 };

struct Flag {
  std::string_view name;   // "--threads"
  std::string_view value;  // "N"; empty for a flag that takes none
  std::string_view help;
  bool repeats = false;
  std::string_view short_name;  // "-o"
};

/// A word that follows a command's name and is no flag: a file, mostly.
struct Operand {
  enum class Count : std::uint8_t { one, at_most_one, at_least_one };

  std::string_view name;  // "FILE"
  std::string_view help;
  Count count = Count::one;  // only the last operand may have another
};

inline constexpr Operand scenario_operand{"FILE", "A scenario, in YAML or JSON"};

/// What the user typed after a command's name.
struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>, std::less<>> flags;

  [[nodiscard]] bool has(const Flag& flag) const { return flags.contains(flag.name); }
  [[nodiscard]] std::vector<std::string> all(const Flag& flag) const;
  /// The value as a field, which the readers of a scenario's values take.
  [[nodiscard]] std::optional<Field> find(const Flag& flag) const;
};

class ProgressLine;

struct Console {
  std::ostream* out = nullptr;
  std::ostream* err = nullptr;
  Meter meter;
  ProgressLine* progress = nullptr;  // on a terminal

  void print(std::string_view text) const;
  void report(const Diagnostic& diagnostic, std::string_view severity) const;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  std::vector<Operand> operands{scenario_operand};
  std::vector<Flag> flags;
  ExitStatus (*run)(const Arguments&, const Console&) = nullptr;
};

Command run_command();
Command bench_command();
Command calibrate_command();
Command diagnose_command();
Command sweep_command();
Command plan_command();
Command topology_command();
Command import_command();
Command visualize_command();
Command example_command();

}  // namespace collsim
