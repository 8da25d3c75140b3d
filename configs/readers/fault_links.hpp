#pragma once

#include <vector>

#include "configs/readers/part_names.hpp"

namespace collsim {

/// The links that a fault's `link`, `nic` or `switch` names, which is `subject`, narrowed by its
/// `cables` and `one_way`.
std::vector<LinkId> read_fault_links(const Section& fault, const Field& subject, PartNames& names);

}  // namespace collsim
