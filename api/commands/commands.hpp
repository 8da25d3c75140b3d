#pragma once

#include "api/command.hpp"

namespace collsim {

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
