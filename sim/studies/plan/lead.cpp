#include "sim/studies/plan/lead.hpp"

#include <algorithm>
#include <cmath>

namespace collsim {
namespace {

/// The share of draws in which `best` still comes first. What the two have in common is drawn once
/// for both. A design that breaks a limit loses to one that keeps them.
double confidence_in(const Design& best, const Design& rival, const Goal& goal) {
  constexpr int draws = 1000;
  const auto standing_in = [&](int draw, const Design& design) {
    double factor = 1;
    for (const Doubt& doubt : design.figures.doubts) factor *= doubt.factor(draw);
    const Design drawn{design.figures.slowed(factor), design.bill};
    return std::pair{!verdict_on(drawn, goal).meets, standing(drawn, goal)};
  };
  double wins = 0;
  for (int draw = 0; draw < draws; ++draw)
    wins += standing_in(draw, best) <= standing_in(draw, rival) ? 1 : 0;
  return wins / draws;
}

/// A cost is linear in each price, so the gap closes at gap / (what the best spends on that price -
/// what its rival does).
std::vector<BreakEven> break_even_of(const Design& best, const Design& rival, const Goal& goal) {
  if (goal.minimize != Aim::cost && goal.minimize != Aim::run_cost) return {};
  std::map<std::string, std::pair<Dollars, double>> spent_more;
  for (const auto& [design, sign] : {std::pair{&best, 1}, {&rival, -1}}) {
    const Bill& bill = *design->bill;
    const double hours = value_under(Limit::run_cost, *design, goal) / bill.hourly.count;
    const double charged = goal.minimize == Aim::cost ? 1 : hours * bill.written_off_hourly;
    for (const BillLine& line : bill.lines) {
      auto& [price, more] =
          spent_more.try_emplace(line.price.key, line.price.cost, 0).first->second;
      more += sign * line.cost.count * charged;
    }
  }
  const double gap = std::get<0>(standing(rival, goal)) - std::get<0>(standing(best, goal));
  std::vector<BreakEven> all;
  for (const auto& [key, spent] : spent_more) {
    constexpr double most_change = 10;
    const double change = gap / spent.second;
    if (gap > 0 && change >= -1 && change <= most_change) all.push_back({key, spent.first, change});
  }
  std::ranges::stable_sort(all, {}, [](const BreakEven& one) { return std::abs(one.change); });
  return all;
}

}  // namespace

Lead lead_of(std::span<const Design> designs, std::size_t best,
             std::optional<std::size_t> runner_up, const Goal& goal) {
  const Design& winner = designs[best];
  Lead lead{.runner_up = runner_up, .error = winner.figures.range.high - 1};
  if (runner_up) {
    const Design& rival = designs[*runner_up];
    if (const double own = std::get<0>(standing(winner, goal)); own > 0)
      lead.ahead = std::get<0>(standing(rival, goal)) / own - 1;
    lead.confidence = confidence_in(winner, rival, goal);
    lead.break_even = break_even_of(winner, rival, goal);
  }
  for (const auto& [limit, bound] : goal.bounds) {
    if (limit > Limit::tokens_per_s) continue;
    const double ratio = bound / value_under(limit, winner, goal);
    lead.to_spare = std::min(lead.to_spare.value_or(HUGE_VAL),
                             (limit == Limit::tokens_per_s ? 1 / ratio : ratio) - 1);
  }
  return lead;
}

}  // namespace collsim
