#pragma once

#include <vector>

#include "configs/readers/part_names.hpp"
#include "configs/values/field.hpp"
#include "sim/engine/faults.hpp"

namespace collsim {

/// A fault whose `subject` is a `rank` or a `node`. Those chosen at random are among the GPUs
/// that take part.
RankFault read_rank_fault(const Section& fault, const Field& subject, PartNames& names,
                          const std::vector<bool>& takes_part);

/// A fault's `start`, `duration` and `every`.
Window read_window(const Section& fault);

}  // namespace collsim
