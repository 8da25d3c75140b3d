#pragma once

#include <cstdint>
#include <vector>

#include "topologies/units.hpp"

namespace collsim {

/// When a rank joined and finished one iteration, or when a flow started and arrived.
struct Interval {
  Duration start{};
  Duration end{};
};

enum class Doing : std::uint8_t { computing, communicating, waiting };

/// One stretch of a GPU's own time.
struct Activity {
  Interval span;
  std::uint32_t label = 0;
  Doing doing = Doing::computing;
};

/// Where the time of a GPU's first stream goes, under one label.
struct LabelTimes {
  Seconds computing{};
  Seconds exposed{};  // held up by a collective that all had joined
  Seconds waiting{};  // for others to join one
};

/// `by_label` and `idle` are means over the job's GPUs, and add up to `time`.
struct JobTimes {
  Seconds time{};  // of all iterations
  std::vector<LabelTimes> by_label;
  Seconds idle{};   // before a late start, and after an early end
  Seconds error{};  // of `time` against that of every message, where it was measured
};

/// The calls of one communication, in all groups and iterations.
struct CallTimes {
  std::int64_t calls = 0;
  Seconds total{};     // each from its last member's joining to its end
  Duration longest{};  // from a member's joining to its leaving
};

}  // namespace collsim
