#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "topologies/units.hpp"

namespace collsim {

/// When a rank joined and finished one iteration, or when a flow started and arrived.
struct Interval {
  Duration start{};
  Duration end{};
};

/// The three ways to spend time that `LabelTimes` adds up.
enum class Doing : std::uint8_t { computing, communicating, waiting };

/// One stretch of a GPU's own time.
struct Activity {
  std::uint32_t worker = 0;  // counted through all jobs; or a collective's rank, or a flow
  std::uint32_t label = 0;
  Doing doing = Doing::computing;
  Interval span;
};

using OnActivity = std::function<void(const Activity&)>;

/// Where the time of a GPU's first stream goes, under one label.
struct LabelTimes {
  Seconds computing{};
  Seconds exposed{};  // held up by a collective that all had joined
  Seconds waiting{};  // for others to join one
};

/// All but `time` are means over the job's GPUs, and add up to it.
struct JobTimes {
  Seconds time{};  // of all iterations
  std::vector<LabelTimes> by_label;
  Seconds idle{};  // before a late start, and after an early end
};

}  // namespace collsim
