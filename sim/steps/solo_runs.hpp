#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/fast_path/fast_path.hpp"
#include "sim/steps/courier.hpp"

namespace collsim {

/// How a meeting goes when it has the network to itself.
struct SoloRun {
  std::vector<Duration> ends;  // by member, counted from the last join
  Duration lasts{};
  /// As a flow, whose rate is that of its largest connection.
  Bandwidth rate{1};
  std::vector<Load> loads;
  double bytes = 0;  // of that connection
};

/// Simulates meetings alone, but only once for each plan, state of the network and pattern of
/// joins.
class SoloRuns {
 public:
  explicit SoloRuns(const CourierSetting& setting)
      : setting_{setting}, by_plan_(setting.plans.all().size()) {}

  /// On the network as it is now. Null where a link that it needs is down.
  std::shared_ptr<const SoloRun> of(const Meeting& meeting);

 private:
  struct Laid {
    std::uint64_t state = 0;
    std::shared_ptr<const SoloRun> together;  // when all join at once
    std::unordered_map<std::uint64_t, std::shared_ptr<const SoloRun>> staggered;
    std::unique_ptr<FastPath> fast_path;  // kept once it has been needed twice
    int simulations = 0;
  };

  Laid& laid_now(std::uint32_t plan);
  void find_offsets(const Meeting& meeting, const Schedule& schedule);
  std::shared_ptr<const SoloRun> simulate(FastPath& fast_path, const Meeting& meeting) const;

  const CourierSetting& setting_;
  std::vector<boost::container::small_vector<Laid, 1>> by_plan_;
  std::vector<Duration> offsets_;  // from the earliest join that matters; empty if all are zero
};

}  // namespace collsim
