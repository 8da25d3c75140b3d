#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sim/runtime/scenario.hpp"

namespace collsim {

/// Tells, where that shows without a run, why a fault can have no effect on a workload.
class FaultEffects {
 public:
  explicit FaultEffects(const Scenario& scenario);

  /// By vertex.
  [[nodiscard]] const std::vector<bool>& takes_part() const { return takes_part_; }

  [[nodiscard]] std::optional<std::string_view> why_none(const RankFault& fault) const;
  [[nodiscard]] std::optional<std::string_view> why_none(const LinkFault& fault) const;

 private:
  /// A dead end that is not in the workload, so that no route enters it.
  [[nodiscard]] bool is_idle(VertexId vertex) const;

  const Cluster* cluster_;
  bool computes_ = false;
  bool reduces_ = false;
  bool reducing_takes_time_ = false;
  std::vector<bool> takes_part_;  // by vertex
  std::vector<int> cables_at_;    // by vertex
};

}  // namespace collsim
