#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <tuple>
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
  wait,
  p90_wait,
  goodput,
  memory,  // holds in every plan
};
inline constexpr auto limit_names = std::to_array<std::string_view>(
    {"time_below", "p99_below", "finish_within", "tokens_per_s_above", "cost_below",
     "network_cost_below", "power_below", "run_cost_below", "wait_below", "p90_wait_below",
     "goodput_above", "memory"});
inline constexpr auto stated_limits = std::size_t(Limit::memory);
constexpr std::string_view name_of(Limit limit) { return limit_names.at(std::size_t(limit)); }

/// Bounds and values are in seconds, tokens a second, dollars, watts, shares or bytes, by their
/// limit.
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
};

/// The price at which the runner-up draws level, were no other to change.
struct BreakEven {
  std::string price;  // its key under `prices:`
  Dollars now;
  double change = 0;  // as a share
};

/// How safe the choice is. Each is a share.
struct Lead {
  std::optional<std::size_t> runner_up;
  double ahead = 0;                   // of it, on the aim
  double confidence = 1;              // that it stays ahead, whatever the model has wrong
  std::vector<BreakEven> break_even;  // least change first
  std::optional<double> to_spare;     // under the tightest limit on time
  double error = 0;                   // how much longer than predicted a real cluster may take

  [[nodiscard]] bool within_error() const { return confidence < 0.9; }
};

/// Designs are named by their position.
struct CapacityPlan {
  Goal goal;
  std::vector<Verdict> verdicts;
  std::optional<std::size_t> best;
  Lead lead;
  std::vector<std::size_t>
      ties;  // in time with the best, within their trials' spread and timing error
  /// Those that no other beats on both cost and time, cheapest first, whatever the goal's limits.
  std::vector<std::size_t> pareto;
};

double value_under(Limit limit, const Design& design, const Goal& goal);
/// The quantities by which designs are compared for speed, and for cost.
Limit measure_of_time(const Design& design, const Goal& goal);
Limit measure_of_cost(const Goal& goal);

Verdict verdict_on(const Design& design, const Goal& goal);

/// The aim, then the time, then the cost: the least is the best.
using Standing = std::tuple<double, double, Dollars>;
Standing standing(const Design& design, const Goal& goal);

/// Of designs that tie on the least time, the cheapest wins.
CapacityPlan make_plan(std::span<const Design> designs, const Goal& goal);

}  // namespace collsim
