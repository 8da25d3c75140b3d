#pragma once

#include <optional>

#include "sim/studies/replay/decomposition.hpp"

namespace collsim {

struct Cause {
  enum class Kind : std::uint8_t {
    slow,
    stage_imbalance,
    sequence_imbalance,
    pauses,
    late,
    network,
    host,
    untraced,
    missing,
  };

  /// What it does to one operation.
  struct Excess {
    std::uint32_t op = 0;
    double factor = 1;  // on its own time
    double gap = 0;     // seconds more
  };

  Kind kind = Kind::slow;
  Seconds cost{};                      // what a mean step would gain without it
  Seconds cost_alone{};                // were it the only cause
  std::vector<std::uint32_t> workers;  // in whose operations it shows, worst first; none for "many"
  std::vector<std::int64_t> ranks;     // that are at fault, or that cannot be told apart
  std::optional<std::int64_t> stage;
  std::vector<std::uint32_t> steps;  // by their places; none where it acts throughout
  /// How many times as long a worker, a stage or a transfer takes, or the sequences' deviation.
  double factor = 1;
  Seconds length{};  // of a pause, or what a step loses to a delay or to gaps
  Seconds every{};   // from one of a worker's pauses to its next
  std::vector<Excess> excess;

  void add_to(OpTimes& times) const;
  void take_from(OpTimes& times) const;
};

inline constexpr auto cause_names =
    std::to_array<std::string_view>({"slow", "stage_imbalance", "sequence_imbalance", "pauses",
                                     "late", "network", "host", "untraced", "missing"});

/// Less than this share of the step accuses nobody.
inline constexpr double least_cause_share = 0.02;

struct Causes {
  std::vector<Cause> all;  // costliest first
  /// As recorded, less the waits that only echo a cause. What-ifs start from here.
  OpTimes explained;
};

Causes find_causes(const JobGraph& graph, const Decomposition& parts);

}  // namespace collsim
