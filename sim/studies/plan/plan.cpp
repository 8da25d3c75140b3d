#include "sim/studies/plan/plan.hpp"

#include <algorithm>
#include <tuple>

namespace collsim {
namespace {

/// Rounding must not reject a design that is just at its limit.
constexpr double plan_slack = 1e-12;

double tokens_rate(const Design& design) {
  return design.figures.training ? design.figures.training->tokens_per_s : 0;
}

/// A long run is as fast as the mean of its steps, not their median.
Seconds time_for(double tokens, const Design& design) {
  const TrialTimes& times = design.figures.times;
  return Seconds{tokens / tokens_rate(design)} * (times.mean / times.p50);
}

double value_under(Limit limit, const Design& design, const Goal& goal) {
  switch (limit) {
    case Limit::time: return design.figures.time().count();
    case Limit::p99: return design.figures.times.p99.count();
    case Limit::finish: return time_for(*goal.tokens, design).count();
    case Limit::tokens_per_s: return tokens_rate(design);
    case Limit::cost: return design.bill->cost.count;
    case Limit::network_cost: return design.bill->network_cost.count;
    case Limit::power: return design.bill->power.count;
    case Limit::memory: break;
  }
  return design.figures.training->memory.count;
}

bool can_be_used(const Design& design) {
  return design.figures.done() && (!design.figures.training || design.figures.training->fits());
}

Verdict verdict_on(const Design& design, const Goal& goal) {
  Verdict verdict;
  if (!design.figures.done()) return verdict;
  auto bounds = goal.bounds;
  if (const auto& training = design.figures.training) {
    bounds[Limit::memory] = training->gpu_memory.count;
    if (goal.tokens) verdict.finish = time_for(*goal.tokens, design);
  }
  for (const auto& [limit, bound] : bounds) {
    const double value = value_under(limit, design, goal);
    const bool holds = limit == Limit::tokens_per_s ? value >= bound * (1 - plan_slack)
                                                    : value <= bound * (1 + plan_slack);
    if (!holds) verdict.breaches.push_back({limit, value, bound});
  }
  verdict.meets = verdict.breaches.empty();
  return verdict;
}

double slowness(const Design& design, const Goal& goal) {
  if (design.figures.training) return time_for(1, design).count();
  return value_under(goal.bounds.contains(Limit::p99) ? Limit::p99 : Limit::time, design, goal);
}

/// The least is the best.
std::tuple<double, double, Dollars> standing(const Design& design, const Goal& goal) {
  const double time = slowness(design, goal);
  const std::array objectives{design.bill->cost.count, time, design.bill->power.count};
  return {objectives.at(std::size_t(goal.minimize)), time, design.bill->cost};
}

std::vector<std::size_t> pareto_front(std::span<const Design> designs, const Goal& goal) {
  std::vector<std::tuple<Dollars, double, std::size_t>> usable;
  for (std::size_t at = 0; at < designs.size(); ++at) {
    if (!can_be_used(designs[at])) continue;
    usable.emplace_back(designs[at].bill->cost, slowness(designs[at], goal), at);
  }
  std::ranges::sort(usable);
  std::vector<std::size_t> front;
  for (const auto& [cost, time, at] : usable) {
    if (front.empty() || time < slowness(designs[front.back()], goal)) front.push_back(at);
  }
  return front;
}

}  // namespace

std::int64_t Goal::trials() const {
  // Of 300 trials, one or more lie past the true p99 in 95 plans of 100: 0.99^300 is under 0.05.
  return bounds.contains(Limit::p99) ? 300 : usual_trials;
}

CapacityPlan make_plan(std::span<const Design> designs, const Goal& goal) {
  CapacityPlan plan{.goal = goal, .pareto = pareto_front(designs, goal)};
  for (std::size_t at = 0; at < designs.size(); ++at) {
    if (!plan.verdicts.emplace_back(verdict_on(designs[at], goal)).meets) continue;
    if (!plan.best || standing(designs[at], goal) < standing(designs[*plan.best], goal)) {
      plan.best = at;
    }
  }
  if (!plan.best || goal.minimize != Aim::time) return plan;
  const Figures& best = designs[*plan.best].figures;
  for (std::size_t at = 0; at < designs.size(); ++at) {
    const Figures& other = designs[at].figures;
    const bool is_random = best.times.count > 1 || other.times.count > 1;
    if (at != plan.best && plan.verdicts[at].meets && is_random && !best.beats(other))
      plan.ties.push_back(at);
  }
  return plan;
}

}  // namespace collsim
