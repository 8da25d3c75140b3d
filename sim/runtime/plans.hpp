#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "sim/runtime/program.hpp"
#include "sim/schedule/schedule.hpp"

namespace collsim {

/// One collective in one group.
struct Plan {
  Collective collective;
  Schedule schedule;
  std::int64_t uses = 0;       // in an iteration
  bool first_of_kind = false;  // the first with its collective
};

/// The schedules of all that some jobs collective.
class Plans {
 public:
  /// `first` is the plan of the same collective in an earlier group, if there is one. The planner
  /// may replace `auto` with the algorithm that it chose.
  using Planner = std::function<Schedule(Collective& collective, const Plan* first)>;

  Plans(const Jobs& jobs, const Planner& planner);

  [[nodiscard]] const std::vector<Plan>& all() const { return plans_; }
  [[nodiscard]] std::uint32_t find(std::size_t job, std::uint32_t group,
                                   std::uint32_t communication) const {
    return by_job_[job].at(key(group, communication));
  }
  /// In an iteration.
  [[nodiscard]] double messages() const { return messages_; }

 private:
  static std::uint64_t key(std::uint32_t group, std::uint32_t communication) {
    return std::uint64_t{group} << 32U | communication;
  }
  void add_job(const Job& job, const Planner& planner);

  std::vector<Plan> plans_;
  std::vector<std::unordered_map<std::uint64_t, std::uint32_t>> by_job_;
  double messages_ = 0;
};

}  // namespace collsim
