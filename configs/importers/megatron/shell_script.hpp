#pragma once

#include "configs/document/diagnostic.hpp"

namespace collsim {

/// A script's commands without their quotes, as if it had no arguments and no environment but
/// Slurm's count of nodes. Nothing is run: a value that only running would tell stays as "$NAME".
std::vector<std::string> shell_commands(std::string_view script, const Location& file,
                                        const std::string& slurm_nodes);

}  // namespace collsim
