#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/libraries/protocol.hpp"
#include "sim/schedule/collective.hpp"
#include "sim/schedule/schedule.hpp"

namespace collsim {

/// An algorithm that `auto` weighed.
struct Candidate {
  Algorithm algorithm = Algorithm::ring;
  /// A tuner's estimate, or a simulated time. None where it was given up, as slower than another.
  std::optional<Seconds> time;
  std::optional<Protocol> protocol;
};

/// How a library carries out a collective.
struct Choice {
  Algorithm algorithm = Algorithm::ring;
  std::optional<Protocol> protocol;  // under `nccl`, as are the channels
  int channels = 0;
  std::vector<Candidate> candidates;  // fastest first; empty unless there was a choice
};

struct LibraryPlan {
  Schedule schedule;
  Choice choice;
};

/// Turns collectives into schedules, on one cluster. Each also runs the user's MSCCL programs.
class Library {
 public:
  virtual ~Library() = default;

  /// Throws InvalidConfig if the algorithm cannot run. Trees in the switches keep off the links
  /// that are `down`.
  [[nodiscard]] virtual LibraryPlan plan(const Collective& collective,
                                         std::span<const LinkId> down) const = 0;

  /// Where the library has no tuner, the algorithms among which the caller settles `auto`.
  [[nodiscard]] virtual std::vector<Algorithm> untuned(const Collective& collective) const = 0;

  /// Equal for groups of GPUs that get the same schedule, unless it reduces in the network.
  [[nodiscard]] virtual std::uint64_t layout_key(std::span<const VertexId> gpus,
                                                 Algorithm algorithm) const = 0;

  [[nodiscard]] virtual Efficiency efficiency() const = 0;
};

}  // namespace collsim
