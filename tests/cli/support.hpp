#pragma once

#include <nlohmann/json.hpp>
#include "cli/program.hpp"
#include "tests/configs/support.hpp"

namespace collsim {

struct ProgramOutcome {
  int status = 0;
  std::string out;
  std::string err;
};

inline ProgramOutcome call_program(const std::vector<std::string>& words) {
  std::ostringstream out;
  std::ostringstream err;
  const int status = run_program(words, {&out, &err});
  return {status, out.str(), err.str()};
}

/// `collsim COMMAND s.yaml FLAGS...`, where the file holds `yaml`.
inline ProgramOutcome call_on(const std::string& command, const std::string& yaml,
                              std::vector<std::string> flags = {}) {
  const ScratchFolder folder;
  flags.insert(flags.begin(), {command, folder.write("s.yaml", yaml)});
  return call_program(flags);
}

/// What the same prints with `--json`. It must succeed.
inline nlohmann::json json_of(const std::string& command, const std::string& yaml,
                              std::vector<std::string> flags = {}) {
  flags.emplace_back("--json");
  const auto outcome = call_on(command, yaml, flags);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(outcome.out);
}

}  // namespace collsim
