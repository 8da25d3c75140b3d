#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/runtime/scenario.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

/// How long one rank spent in one iteration of a collective.
struct Timing {
  std::int64_t iteration = 0;  // from 0, without holes
  Rank rank = 0;
  Seconds duration{};
  /// Since it finished the iteration before. Hosts' clocks differ, so no time of day is kept.
  std::optional<Seconds> pause;
};

/// Any ranks and iterations may be missing, but not all.
using Observation = std::vector<Timing>;

/// One fault that might explain an observation.
struct FaultHypothesis {
  enum class Kind : std::uint8_t {
    late_rank,
    slow_rank,
    slow_cable,
    slow_one_way,
    laggy_cable,
    slow_switch,
  };

  Kind kind = Kind::late_rank;
  std::uint32_t part = 0;  // a GPU, a link or a switch
  /// Seconds of delay or latency, or how many times as long the part takes, less one.
  double severity = 0;

  [[nodiscard]] bool is_rank() const { return kind == Kind::late_rank || kind == Kind::slow_rank; }
  [[nodiscard]] bool is_link() const { return !is_rank() && kind != Kind::slow_switch; }
  [[nodiscard]] bool adds_time() const {
    return kind == Kind::late_rank || kind == Kind::laggy_cable;
  }

  [[nodiscard]] Seconds delay() const { return Seconds{severity}; }
  [[nodiscard]] double slowdown() const { return 1 + severity; }
  [[nodiscard]] double share() const { return 1 / slowdown(); }
};

Scenario with_faults(Scenario scenario, std::span<const FaultHypothesis> hypotheses);

}  // namespace collsim
