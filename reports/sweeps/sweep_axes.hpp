#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "reports/sweeps/sweep_report.hpp"

namespace collsim {

/// One way in which a sweep's points differ: a key, with those that move together with it.
struct SweepAxis {
  std::string name;
  std::vector<std::string> values;
  std::vector<std::string> settings;  // the same with their keys: "algorithm = tree, sharp = false"
  std::vector<std::size_t> value_at;  // by point
  std::size_t key = 0;                // its first
};

/// A sweep of one point has one axis, with one value.
std::vector<SweepAxis> axes_of(const SweepReport& report);

/// The keys that every point has alike: "nodes = 512, global_batch = 8192".
std::string fixed_settings(const SweepReport& report);

/// The axis among whose values a user most likely chooses: the last with names, not amounts.
std::size_t choice_axis(const std::vector<SweepAxis>& axes);

}  // namespace collsim
