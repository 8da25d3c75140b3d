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
    network
  };

  Kind kind = Kind::slow;
  Seconds cost{};  // a step, were it the only cause
  std::optional<std::uint32_t> worker;
  std::optional<std::int64_t> stage;
  /// How many times as long a worker, a stage or a transfer takes, or the sequences' deviation.
  double factor = 1;
  Seconds length{};  // of a pause or a delay
  Seconds every{};   // from one of a worker's pauses to its next
};

inline constexpr auto cause_names = std::to_array<std::string_view>(
    {"slow", "stage_imbalance", "sequence_imbalance", "pauses", "late", "network"});

/// Less than this share of the step accuses nobody.
inline constexpr double least_cause_share = 0.02;

/// Costliest first.
std::vector<Cause> find_causes(const JobGraph& graph, const Decomposition& parts);

}  // namespace collsim
