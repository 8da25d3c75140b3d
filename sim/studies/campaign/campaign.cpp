#include "sim/studies/campaign/campaign.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>
#include <set>

#include "sim/engine/meter.hpp"
#include "topologies/hash.hpp"

namespace collsim {
namespace {

// A Monte Carlo over exponential failures of mean M. With checkpoints that cost d after every t of
// work, restarts of R and instant repairs, work W takes on average
//
//   T = (W / t) M e^(R/M) (e^((t + d)/M) - 1)
//
// (Daly, "A higher order estimate of the optimum checkpoint interval for restart dumps", 2006).

constexpr double most_interruptions = 1e6;
/// Over all samples. The mean then errs by 0.1% or less.
constexpr double simulated_interruptions = 2e6;

/// Nodes that can stand in for each other: those of one rack, or else all.
struct Pool {
  std::int64_t working = 0;
  std::int64_t spares = 0;
};

struct Exposure {
  ByPart parts{};
  std::vector<Pool> pools;
};

/// The nodes that the workload leaves idle are spares too. A part that the fabric can do without is
/// not counted.
Exposure exposure_of(const Scenario& scenario) {
  const Cluster& cluster = *scenario.cluster;
  const std::vector<VertexId> listed = scenario.workload.gpus();
  const std::set<VertexId> gpus{listed.begin(), listed.end()};
  const bool has_racks = cluster.nodes.back().domain + 1 < cluster.nodes.size();
  Exposure exposure;
  auto& [gpu, node, nic, link, network_switch] = exposure.parts;
  std::map<std::uint32_t, Pool> pools;
  for (const Node& host : cluster.nodes) {
    const bool works =
        std::ranges::any_of(host.gpus, [&](VertexId own) { return gpus.contains(own); });
    Pool& pool = pools[has_racks ? host.domain : 0];
    ++(works ? pool.working : pool.spares);
    node += works ? 1 : 0;
    nic += works ? host.nics.size() : 0;
  }
  gpu = gpus.size();
  if (cluster.fails_over) nic = 0;
  if (!cluster.fails_over && cluster.planes == 1) {
    link = std::ranges::count(cluster.cables, Medium::network, &Cable::medium);
    network_switch = std::ranges::count_if(
        cluster.vertices, [](const Vertex& vertex) { return vertex.role >= Role::leaf; });
  }
  for (const auto& [domain, pool] : pools) {
    if (pool.working > 0) exposure.pools.push_back(pool);
  }
  const auto count = std::ssize(exposure.pools);
  for (std::int64_t at = 0; at < count; ++at)
    exposure.pools[at].spares += (scenario.campaign->spares + count - 1 - at) / count;
  return exposure;
}

/// Daly's equation 37.
double best_interval(double stall, double mean) {
  if (stall >= 2 * mean) return mean;
  const double root = std::sqrt(stall / (2 * mean));
  return 2 * mean * root * (1 + root / 3 + root * root / 9) - stall;
}

/// In seconds throughout.
class CampaignSampler {
 public:
  CampaignSampler(const Scenario& scenario, Seconds one_run)
      : campaign_{*scenario.campaign},
        exposure_{exposure_of(scenario)},
        seed_{scenario.seed},
        work_{one_run.count() * campaign_.runs},
        interval_{work_} {
    std::ranges::transform(exposure_.parts, campaign_.failures_per_s, rates_.begin(),
                           std::multiplies{});
    rate_ = std::reduce(rates_.begin(), rates_.end());
    result_.is_redundant = scenario.cluster->fails_over || scenario.cluster->planes > 1;
    for (std::size_t pool = 0; pool < exposure_.pools.size(); ++pool)
      pool_of_.insert(pool_of_.end(), exposure_.pools[pool].working, pool);
    if (const auto& checkpoints = campaign_.checkpoints;
        checkpoints && (checkpoints->every || rate_ > 0)) {
      stall_ = checkpoints->stall.count();
      lag_ = checkpoints->lag.count();
      const double step = one_run.count() / scenario.workload.iterations;
      const double wanted = checkpoints->every ? checkpoints->every->count()
                                               : std::max(best_interval(stall_, 1 / rate_), step);
      // One is written at a time.
      interval_ = std::min(std::max(wanted, lag_), work_);
      result_.checkpoint_interval = Seconds{interval_};
    }
  }

  CampaignResult run() && {
    const double expected = work_ > 0 ? work_ / interval_ *
                                            std::exp((campaign_.restart.count() + lag_) * rate_) *
                                            std::expm1((interval_ + stall_) * rate_)
                                      : 0;
    if (!(expected < most_interruptions)) {
      throw Unfinished{fmt::format(
          "the campaign would hardly ever finish: something fails every {}, and {}",
          to_text(Seconds{1 / rate_}),
          campaign_.checkpoints ? "a restart and the work up to a checkpoint take too long for that"
                                : "it has no 'checkpoint'")};
    }
    const auto samples = static_cast<int>(
        rate_ > 0 ? std::clamp(simulated_interruptions / (expected + 1), 101.0, 4e5) : 1);
    std::vector<double> times;
    times.reserve(samples);
    for (int number = 0; number < samples; ++number) times.push_back(sample());
    std::ranges::sort(times);
    result_.work = Seconds{work_};
    result_.time = Seconds{std::reduce(times.begin(), times.end()) / samples};
    for (std::size_t percent = 0; percent <= 100; ++percent)
      result_.percentiles.emplace_back(times[(times.size() - 1) * percent / 100]);
    for (std::size_t part = 0; part < rates_.size() && rate_ > 0; ++part)
      result_.interruptions.at(part) = failures_ / samples * rates_.at(part) / rate_;
    auto& [checkpoints, rework, restarts, repairs] = result_.lost;
    for (Seconds* lost : {&checkpoints, &rework, &restarts, &repairs}) *lost /= samples;
    return std::move(result_);
  }

 private:
  double uniform() { return unit_interval(mix(seed_ += golden_step)); }
  double until_failure() { return rate_ > 0 ? -std::log(uniform()) / rate_ : HUGE_VAL; }

  /// Takes a node away if the failure is one's, and gives the wait for its stand-in.
  double fail(double now) {
    ++failures_;
    const double of_nodes = rates_[0] + rates_[1] + rates_[2];
    if (campaign_.repair == Seconds{} || uniform() * rate_ >= of_nodes) return 0;
    const std::size_t pool = pool_of_[static_cast<std::size_t>(uniform() * pool_of_.size())];
    std::deque<double>& returns = returning_[pool];
    while (!returns.empty() && returns.front() <= now) returns.pop_front();
    returns.push_back(now + campaign_.repair.count());
    const double wait =
        std::ssize(returns) > exposure_.pools[pool].spares ? returns.front() - now : 0;
    result_.lost.repairs += Seconds{wait};
    return wait;
  }

  /// Gives when the job works again.
  double recover(double now) {
    for (;;) {
      now += fail(now);
      const double spent = std::min(until_failure(), campaign_.restart.count());
      now += spent;
      result_.lost.restarts += Seconds{spent};
      if (spent == campaign_.restart.count()) return now;
    }
  }

  double sample() {
    returning_.clear();
    double now = 0;
    for (double left = work_; left > 0;) {
      const double stalls = std::ceil(left / interval_ - 1e-9) * stall_ + lag_;
      const double lasts = until_failure();
      if (lasts >= left + stalls) {
        result_.lost.checkpoints += Seconds{stalls};
        return now + left + stalls;
      }
      const double saved = std::floor(std::max(lasts - lag_, 0.0) / (interval_ + stall_));
      left -= saved * interval_;
      result_.lost.checkpoints += Seconds{saved * stall_};
      result_.lost.rework += Seconds{lasts - saved * (interval_ + stall_)};
      now = recover(now + lasts);
    }
    return now;
  }

  const Campaign& campaign_;
  Exposure exposure_;
  std::uint64_t seed_;
  double work_;
  double interval_;
  double stall_ = 0;
  double lag_ = 0;
  ByPart rates_{};
  double rate_ = 0;
  double failures_ = 0;
  std::vector<std::size_t> pool_of_;                     // by working node
  std::map<std::size_t, std::deque<double>> returning_;  // by pool: when its nodes come back
  CampaignResult result_;
};

}  // namespace

CampaignResult simulate_campaign(const Scenario& scenario, Seconds one_run) {
  return CampaignSampler{scenario, one_run}.run();
}

}  // namespace collsim
