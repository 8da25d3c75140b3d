#include "configs/importers/rules/formula.hpp"

#include "tests/configs/support.hpp"

namespace collsim {
namespace {

std::string formula_value(const std::string& formula) {
  const YamlTree names = parse_yaml("{n: 12, word: abc, list: [4, 5], map: {key: 7}}", {});
  const auto lookup = [&](const std::string& name) { return descendant(names, name); };
  const YamlTree value = evaluate(formula, lookup, {});
  return value ? to_yaml_line(value) : "None";
}

TEST(Formula, HasPythonsPrecedenceAndLists) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"2 + 3 * 4 - 1", "13"},
      {"(n + 1) / 2 % 4", "2"},
      {"1 if n > 20 else 2 if n > 10 else 3", "2"},
      {"not n or n == 12 and word != 'abc'", "false"},
      {"([0]*2+[1])*2", "[0, 0, 1, 0, 0, 1]"},
      {"(127, 0)", "[127, 0]"},
      {"list[1] + map['key'] + len(word)", "15"},
      {"word[2] in 'cd' and 4 in list", "true"},
  };
  for (const auto& [formula, value] : cases) EXPECT_EQ(formula_value(formula), value) << formula;
}

TEST(Formula, WhatDoesNotApplyGivesNoneAndElseReplacesIt) {
  for (const char* formula : {"absent + 1", "n / 0", "list[2]", "n[0]", "3 % list", "1 if 0"})
    EXPECT_EQ(formula_value(formula), "None") << formula;
  EXPECT_EQ(formula_value("absent * 2 else 0 else 5"), "0");
}

TEST(Formula, RefusesWhatIsBrokenOrEndless) {
  for (const std::string& formula : {std::string{"(1 + 2"}, std::string{"1 2"},
                                     std::string{"[1]*999*999"}, std::string(999, '(')})
    EXPECT_THAT(complaint_of([&] { formula_value(formula); }), testing::HasSubstr("cannot work"));
}

}  // namespace
}  // namespace collsim
