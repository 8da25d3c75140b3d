#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/runtime/folding.hpp"
#include "sim/runtime/plans.hpp"
#include "sim/runtime/trial.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

/// What the run was waiting for.
enum class Spent : std::uint8_t {
  late_rank,
  wire,
  sharing,
  latency,
  jitter,
  software,
  reduction,
  compute,
  restart
};
inline constexpr std::size_t kinds_of_spending = 9;

struct PathSegment {
  VertexId rank = 0;  // a GPU, or a switch that reduces: the one that is late, sends or adds
  Duration from{};
  Duration to{};
  Spent kind = Spent::wire;
  std::uint32_t label = 0;  // of the operation
};

/// The chain of events, each held up by the one before, that ends with the run.
struct CriticalPath {
  std::vector<PathSegment> segments;                 // from zero to the end, without a gap
  std::array<Duration, kinds_of_spending> totals{};  // by `Spent`
  std::vector<std::pair<std::string, Duration>> by_label;
  /// Whether each call's time was split as a whole, and not followed message by message.
  bool is_summarised = false;
};

/// One thing that could be fixed, and what that would return.
struct Blame {
  std::string cause;
  std::vector<VertexId> gpus;
  std::vector<LinkId> links;
  std::optional<VertexId> whole_switch;
  bool is_of_pcie = false;
  /// The time saved were it healthy, with all else as it is. Negative where fixing it hurts.
  Duration cost{};
  /// What a fault would cost as the only one, where there are several.
  std::optional<Duration> cost_alone;
  bool masked = false;      // other faults hide some of its cost
  bool unresolved = false;  // its cost is within the run's chaotic spread
};

struct BlameList {
  std::vector<Blame> entries;  // costliest first
  /// The time saved by fixing every fault, where there are several.
  std::optional<Duration> all_faults;
  /// How far the time moves when ranks join imperceptibly later, or else its estimated error.
  Duration chaotic_spread{};
  bool is_chaotic = false;  // which of the two
};

/// A time that no algorithm beats on the healthy hardware.
struct LowerBound {
  Seconds time{};
  std::string reason;
};

/// Why one trial took as long as it did.
struct Explanation {
  std::optional<CriticalPath> path;  // none for a trial that is too long to log
  std::string job;                   // the last to end, where there are several
  BlameList blame;
  LowerBound bound;
};

/// Holds for any algorithm, routing and library: it counts only the bytes that must enter or leave
/// each GPU, NVLink domain and leaf, and the latency between ranks. For a program it is the longest
/// chain of compute and calls, with each call at its own bound.
LowerBound lower_bound(const Cluster& cluster, const Plans& plans, const Folding& folding);

/// Walks back through a trial's log from its end, always to what came last.
CriticalPath critical_path(const Simulation& simulation, const OpLog& log, std::int64_t trial,
                           Meter meter);

}  // namespace collsim
