#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "configs/values/field.hpp"

namespace collsim {

/// The names that a Slurm-style expression stands for: "g[0-3]", "n[08-10,15].gpu[0-1]", "a,b".
/// Numbers alone need no brackets: "0-7". None, before any is made, where there are over `most`.
std::optional<std::vector<std::string>> expand_names(const Field& field, std::int64_t most);

}  // namespace collsim
