#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "sim/studies/sweep/figures.hpp"
#include "topologies/bill.hpp"

namespace collsim {

/// One point of a sweep.
struct Design {
  Figures figures;
  std::optional<Bill> bill;  // none where its cluster could not be built
};

enum class Aim : std::uint8_t { cost, time, power, run_cost };
inline constexpr auto aim_names =
    std::to_array<std::string_view>({"cost", "time", "power", "run_cost"});

enum class Limit : std::uint8_t {
  time,
  p99,
  finish,
  tokens_per_s,
  cost,
  network_cost,
  power,
  run_cost,
  memory,  // holds in every plan
};
inline constexpr auto limit_names = std::to_array<std::string_view>(
    {"time_below", "p99_below", "finish_within", "tokens_per_s_above", "cost_below",
     "network_cost_below", "power_below", "run_cost_below", "memory"});
inline constexpr auto stated_limits = std::size_t(Limit::memory);
constexpr std::string_view name_of(Limit limit) { return limit_names.at(std::size_t(limit)); }

/// Bounds and values are in seconds, tokens a second, dollars, watts or bytes, by their limit.
struct Goal {
  Aim minimize = Aim::cost;
  std::map<Limit, double> bounds;
  std::optional<double> tokens;      // to train on, where there is no campaign
  std::optional<double> confidence;  // with which a campaign must finish in time

  [[nodiscard]] bool needs_training() const {
    return tokens || bounds.contains(Limit::tokens_per_s);
  }
  /// The fewest trials on which a random scenario is judged.
  [[nodiscard]] std::int64_t trials() const;
};

struct Breach {
  Limit limit = Limit::time;
  double value = 0;
  double bound = 0;
};

struct Verdict {
  bool meets = false;
  std::vector<Breach> breaches;   // none where the design did not run
  std::optional<Seconds> finish;  // of the campaign on average, or of the goal's tokens
  std::optional<Dollars> run_cost;

  /// Whether more GPUs might mend it.
  [[nodiscard]] bool is_too_small() const;
};

/// How safe the choice is. Each is a share.
struct Lead {
  std::optional<std::size_t> runner_up;
  double ahead = 0;                // of it, on the aim
  std::optional<double> to_spare;  // under the tightest limit on time
  double error = 0;                // how much longer than predicted a real cluster may take
  bool within_error = false;       // `ahead`, where the aim depends on time
};

/// Designs are named by their position.
struct CapacityPlan {
  Goal goal;
  std::vector<Verdict> verdicts;
  std::optional<std::size_t> best;
  Lead lead;
  std::vector<std::size_t> ties;  // in time with the best, within the spread of their trials
  /// Those that no other beats on both cost and time, cheapest first, whatever the goal's limits.
  std::vector<std::size_t> pareto;
};

/// Training is compared by its time a token, and other work by its median time, or by its p99 where
/// the goal limits that. Of equals on the objective, the faster wins, then the cheaper.
CapacityPlan make_plan(std::span<const Design> designs, const Goal& goal);

/// Seeks the first of a run of points that is large enough, given that all after it are too.
class Bisection {
 public:
  enum class Outcome : std::uint8_t { too_small, enough, no_result };

  explicit Bisection(std::vector<std::int64_t> points) : open_{std::move(points)} {}

  /// The last comes first: if that is too small, all are.
  [[nodiscard]] std::optional<std::int64_t> next() const {
    return open_.empty() ? std::nullopt : std::optional{open_[place()]};
  }

  void take(Outcome outcome) {
    const auto tried = open_.begin() + place();
    open_.erase(outcome == Outcome::too_small ? open_.begin() : tried,
                outcome == Outcome::enough ? open_.end() : tried + 1);
    has_enough_ = has_enough_ || outcome == Outcome::enough;
  }

 private:
  [[nodiscard]] std::ptrdiff_t place() const {
    return has_enough_ ? std::ssize(open_) / 2 : std::ssize(open_) - 1;
  }

  std::vector<std::int64_t> open_;
  bool has_enough_ = false;
};

}  // namespace collsim
