#pragma once

#include "configs/bench_reader.hpp"

namespace collsim {

/// Gives the bench's library the version and the variables that the run had. Warns of each that
/// could change its times and is left out.
void apply_logged_settings(BenchSource& source, const LoggedRun& run, ParseContext& context);

}  // namespace collsim
