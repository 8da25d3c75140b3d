#pragma once

#include "sim/studies/plan/plan.hpp"

namespace collsim {

Lead lead_of(std::span<const Design> designs, std::size_t best,
             std::optional<std::size_t> runner_up, const Goal& goal);

}  // namespace collsim
