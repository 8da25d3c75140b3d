#pragma once

#include <span>
#include <vector>

#include "sim/studies/diagnosis/replica.hpp"
#include "sim/studies/diagnosis/sites.hpp"

namespace collsim {

/// The ways to add one fault to an account that the observation cannot tell apart, best first.
struct Lineup {
  std::vector<Account> accounts;
  bool is_open = false;  // parts that were not tried may fit as well
};

/// `noise` is the misfit that jitter alone leaves.
Lineup search_for_fault(const Replica& replica, const Account& base,
                        std::span<const Family> families, double noise);

}  // namespace collsim
