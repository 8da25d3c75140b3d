#pragma once

#include <vector>

#include "topologies/units.hpp"

namespace collsim {

/// When a rank joined and finished one iteration, or when a flow started and arrived.
struct Interval {
  Duration start{};
  Duration end{};
};

/// Where the time of a GPU's first lane goes, under one label.
struct LabelTimes {
  Seconds computing{};
  Seconds exposed{};  // held up by an exchange that all had joined
  Seconds waiting{};  // for others to join one
};

/// All but `time` are means over the job's GPUs, and add up to it.
struct JobTimes {
  Seconds time{};  // of all iterations
  std::vector<LabelTimes> by_label;
  Seconds idle{};  // before a late start, and after an early end
};

}  // namespace collsim
