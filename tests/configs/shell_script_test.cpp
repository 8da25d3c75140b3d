#include "configs/importers/megatron/shell_script.hpp"

#include "tests/configs/support.hpp"

namespace collsim {
namespace {

/// With one blank between its words.
std::string last_command(const std::string& script) {
  std::istringstream words{shell_commands(script, Location::whole("s.sh"), "4").back()};
  std::string text;
  for (std::string word; words >> word;) text += text.empty() ? word : ' ' + word;
  return text;
}

void expect_commands(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [script, command] : cases) EXPECT_EQ(last_command(script), command) << script;
}

TEST(ShellScript, ResolvesPlainAssignmentsAsBashDoes) {
  expect_commands({
      {"A=2; export B=\"x $A\"\nrun ${B}y \\\n  z # it's a comment", "run x 2y z"},
      {"A=(1 # one\n '2')\nA+=(3)\nrun \"${A[@]}\" \"$@\"", "run 1 2 3"},
      {"A=5; B=\nrun ${A:-1} ${B:-2} ${C:-$A} ${1:-\"d\"}", "run 5 2 5 d"},
      {"A=3\nrun $(( (A + 1) * $SLURM_NNODES / 3 ))", "run 5"},
      {"run \\\n# --a", "run"},
      {"A=1\necho A=2\n: ${A:=3} ${B:=4}\nrun $A 2>&1 > log $B", "run 1 4"},
      {"f() {\n x\n}\nA=1\nrun $A", "run 1"},
      {"A=a#b\nrun $A", "run a#b"},
      {"if true; then\n  echo done\nfi\nA=1\nrun $A", "run 1"},
  });
}

TEST(ShellScript, KeepsTheNameOfWhatOnlyRunningWouldTell) {
  expect_commands({
      {"A=$(wc -l < \"$(pwd)/hosts\")\nrun $A $B $1", "run $(wc) $B $1"},
      {"A=`nproc`\nrun $((A*2))", "run $(A*2)"},
      {"A=1\nif [ -f x ]; then A=2; fi\nrun $A", "run $A"},
      {"A=1\n[ -f x ] && A=2\nrun $A", "run $A"},
      {"A=1\ncase $1 in\n big) A=2;;\nesac\nrun $A", "run $A"},
      {"A=1\nfor A in 2 3; do\n run $A\ndone", "run $A"},
      {"A=1\nbig() {\n A=2\n}\nrun $A", "run $A"},
      {"A=1\nfunction big { A=2; }\nrun $A", "run $A"},
      {"A=(--a)\nif x; then A+=(--b 1); fi\nrun ${A[@]}", "run --a --b ${A}"},
  });
}

TEST(ShellScript, JoinsFlagsThatHaveLostTheirBackslash) {
  expect_commands({{"run --a 1 \\ \n  # --b\n  --c\n\n  --d 2", "run --a 1 --c --d 2"}});
}

TEST(ShellScript, RefusesAWordThatGrowsWithoutEnd) {
  std::string script = "A=aa\n";
  for (int line = 0; line < 40; ++line) script += "A=$A$A\n";
  for (const std::string& text : {script, std::string(999, '(')})
    EXPECT_THAT(complaint_of([&] { last_command(text); }), testing::HasSubstr("has no end"));
}

}  // namespace
}  // namespace collsim
