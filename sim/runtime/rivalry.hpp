#pragma once

#include <optional>
#include <vector>

#include "sim/runtime/call_routes.hpp"

namespace collsim {

/// Which calls can hold each other up, and where. Calls in one lane never do, as they follow each
/// other: those of a group, and on a GPU's own links those that its program puts in a row.
class Rivalry {
 public:
  /// Both must outlive it.
  Rivalry(const TrialSetup& setup, const CallRoutes& routes);

  /// Whether its lanes could ever want more of it than it has. No other link holds a call up, so
  /// leaving them out of the sharing changes no time.
  [[nodiscard]] bool is_contested(LinkId link) const { return is_contested_[link]; }

  /// The groups in other lanes of its contested links. Nothing where they are more than `most`, or
  /// something else may come there.
  [[nodiscard]] std::optional<std::vector<std::uint32_t>> rivals_of(PlanId id,
                                                                    std::size_t most) const;

 private:
  struct Demand {
    std::uint64_t lane = 0;
    std::uint32_t group = 0;
    float bytes_per_second = 0;
  };

  void file_demands(const Cluster& cluster);

  const Plans& plans_;
  const CallRoutes& routes_;
  Jagged<Demand> demands_;     // by link
  std::vector<bool> is_open_;  // to background traffic, or to calls that are rerouted
  std::vector<bool> is_contested_;
};

}  // namespace collsim
