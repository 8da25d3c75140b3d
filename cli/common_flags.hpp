#pragma once

#include "cli/command.hpp"
#include "configs/document/document.hpp"
#include "configs/readers/parse_context.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

inline constexpr Flag json_flag{"--json", "", "Print JSON alone"};
inline constexpr Flag set_flag{"--set", "KEY=VALUE", "Change any key; may be repeated", true};
inline constexpr Flag threads_flag{"--threads", "N",
                                   "Threads to use; by default one for each usable core"};
inline constexpr Flag exact_flag{"--exact", "", "Simulate every message, without fast paths"};
inline constexpr Flag max_messages_flag{"--max-messages", "N",
                                        "Lift the limit on a trial's messages"};
inline constexpr Flag max_gpus_flag{"--max-gpus", "N", "Lift the limit on GPUs"};
inline constexpr Flag max_links_flag{"--max-links", "N", "Lift the limit on cables"};
inline constexpr Flag max_trials_flag{"--max-trials", "N", "Lift the limit on trials"};

/// The first operand, with each `--set` applied in turn.
Document load_document(const Arguments& arguments);
InputLimits read_limits(const Arguments& arguments);
/// From `--threads`, `--exact` and `--max-messages`.
RunOptions read_engine_options(const Arguments& arguments, const Console& console);
CheckMode read_check_mode(const Field& field);
void report_warnings(const ParseContext& context, const Console& console);

}  // namespace collsim
