#include <fmt/format.h>

#include <algorithm>

#include "api/command.hpp"
#include "tests/generated/generators.hpp"

namespace collsim {
namespace {

constexpr std::string_view stubs_head = R"(# Written by ./dev generate, from the commands' flags.
from collections.abc import Iterable, Mapping
from typing import Any

from collsim._calls import Path, Scenario
from collsim._calls import ScenarioWarning as ScenarioWarning
from collsim._core import CannotFinish as CannotFinish
from collsim._core import InvalidScenario as InvalidScenario

__version__: str
_Value = str | float | Iterable[Any]
)";

/// By `Flag::Kind`.
constexpr std::array python_types{"bool", "int | None", "_Value | None", "Path | None",
                                  "Mapping[str, Any] | Iterable[str] | None"};

std::string parameter_for(const Operand& operand) {
  if (operand.help == scenario_operand.help) return "scenario: Scenario";
  if (operand.count == Operand::Count::one) return "file: Path";
  return operand.count == Operand::Count::at_most_one ? "name: str | None = ..." : "*files: Path";
}

}  // namespace

std::string python_stubs() {
  std::string text{stubs_head};
  for (const Command& command : all_commands()) {
    text += fmt::format("\ndef {}(\n", command.name == "import" ? "import_cluster" : command.name);
    for (const Operand& operand : command.operands)
      text += fmt::format("    {},\n", parameter_for(operand));
    if (!text.ends_with("*files: Path,\n")) text += "    *,\n";
    bool gives_json = false;
    for (const Flag& flag : command.flags) {
      std::string keyword{flag.name.substr(2)};
      std::ranges::replace(keyword, '-', '_');
      gives_json = gives_json || flag.name == json_flag.name;
      if (flag.name != json_flag.name)
        text +=
            fmt::format("    {}: {} = ...,\n", keyword, python_types.at(std::size_t(flag.kind)));
    }
    text += fmt::format(") -> {}: ...\n", gives_json ? "dict[str, Any]" : "str");
  }
  return text;
}

}  // namespace collsim
