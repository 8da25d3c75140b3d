#pragma once

#include "sim/studies/bench/bench.hpp"

namespace collsim {

/// One host of several logs, judged against the others.
struct JudgedHost {
  std::string name;
  double ratio = 1;  // of its tests' times to its peers'
  std::int64_t tests = 0;
  bool is_suspect = false;
  bool is_alone = true;  // or else no test has it without another suspect
};

/// Slowest first. None unless the logs are of different sets of hosts.
std::vector<JudgedHost> judge_hosts(std::span<const Bench> benches);

}  // namespace collsim
