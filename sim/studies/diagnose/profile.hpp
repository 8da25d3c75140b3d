#pragma once

#include <optional>
#include <vector>

#include "topologies/units.hpp"

#include "sim/studies/common/median.hpp"

namespace collsim {

/// Seconds by rank, such as each one's mean time in the collective. Unseen ranks have none.
struct Profile {
  std::vector<std::optional<double>> by_rank;

  [[nodiscard]] std::vector<double> seen() const;
  [[nodiscard]] double highest() const;
  [[nodiscard]] double lowest() const;
  [[nodiscard]] double median() const;
  /// The standard deviation, which an equal shift of all ranks leaves alone.
  [[nodiscard]] double scatter() const;

  friend Profile operator-(Profile a, const Profile& b);
};

double mean_of(const std::vector<double>& values);
double deviation_of(const std::vector<double>& values);

}  // namespace collsim
