#include "sim/studies/plan/plan.hpp"

#include <algorithm>
#include <cmath>

#include "sim/studies/plan/lead.hpp"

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

/// A campaign's, at some confidence or on average, or else that of the goal's tokens.
std::optional<Seconds> time_to_finish(const Design& design, const Goal& goal,
                                      std::optional<double> confidence = {}) {
  if (const auto& campaign = design.figures.campaign) {
    return confidence ? Seconds{campaign->percentiles_s.at(std::ceil(100 * *confidence - 1e-9))}
                      : campaign->time;
  }
  if (goal.tokens && design.figures.training) return time_for(*goal.tokens, design);
  return std::nullopt;
}

double slowness(const Design& design, const Goal& goal) {
  if (design.figures.campaign || design.figures.fleet) return design.figures.pace();
  if (design.figures.training) return time_for(1, design).count();
  return value_under(measure_of_time(design, goal), design, goal);
}

std::vector<std::size_t> pareto_front(std::span<const Design> designs, const Goal& goal) {
  std::vector<std::tuple<Dollars, double, std::size_t>> usable;
  for (std::size_t at = 0; at < designs.size(); ++at) {
    if (!designs[at].figures.is_usable()) continue;
    const Dollars cost{value_under(measure_of_cost(goal), designs[at], goal)};
    usable.emplace_back(cost, slowness(designs[at], goal), at);
  }
  std::ranges::sort(usable);
  std::vector<std::size_t> front;
  for (const auto& [cost, time, at] : usable) {
    if (front.empty() || time < slowness(designs[front.back()], goal)) front.push_back(at);
  }
  return front;
}

}  // namespace

double value_under(Limit limit, const Design& design, const Goal& goal) {
  switch (limit) {
    case Limit::time: return design.figures.time().count();
    case Limit::p99: return design.figures.times.p99.count();
    case Limit::finish:
      return time_to_finish(design, goal, goal.confidence).value_or(Seconds::max()).count();
    case Limit::run_cost:
      return design.bill->cost_of(time_to_finish(design, goal).value_or(design.figures.time()))
          .count;
    case Limit::tokens_per_s: return tokens_rate(design);
    case Limit::cost: return design.bill->cost.count;
    case Limit::network_cost: return design.bill->network_cost.count;
    case Limit::power: return design.bill->power.count;
    case Limit::wait: return design.figures.fleet->mean_wait.count();
    case Limit::p90_wait: return design.figures.fleet->p90_wait.count();
    case Limit::goodput:
      return design.figures.fleet ? design.figures.fleet->goodput
                                  : design.figures.campaign->work / design.figures.campaign->time;
    case Limit::memory: break;
  }
  return design.figures.training->memory.count;
}

Limit measure_of_time(const Design& design, const Goal& goal) {
  if (design.figures.fleet)
    return goal.bounds.contains(Limit::p90_wait) ? Limit::p90_wait : Limit::wait;
  if (time_to_finish(design, goal)) return Limit::finish;
  if (design.figures.training) return Limit::tokens_per_s;
  return goal.bounds.contains(Limit::p99) ? Limit::p99 : Limit::time;
}

Limit measure_of_cost(const Goal& goal) {
  return goal.minimize == Aim::run_cost ? Limit::run_cost : Limit::cost;
}

Verdict verdict_on(const Design& design, const Goal& goal) {
  Verdict verdict;
  if (!design.figures.done()) return verdict;
  auto bounds = goal.bounds;
  if (const auto& training = design.figures.training)
    bounds[Limit::memory] = training->gpu_memory.count;
  verdict.finish = time_to_finish(design, goal);
  if (verdict.finish) verdict.run_cost = design.bill->cost_of(*verdict.finish);
  for (const auto& [limit, bound] : bounds) {
    const double value = value_under(limit, design, goal);
    const bool holds = limit == Limit::tokens_per_s || limit == Limit::goodput
                           ? value >= bound * (1 - plan_slack)
                           : value <= bound * (1 + plan_slack);
    if (!holds) verdict.breaches.push_back({limit, value, bound});
  }
  verdict.meets = verdict.breaches.empty();
  return verdict;
}

Standing standing(const Design& design, const Goal& goal) {
  const double time = slowness(design, goal);
  const std::array objectives{design.bill->cost.count, time, design.bill->power.count,
                              value_under(Limit::run_cost, design, goal)};
  return {objectives.at(std::size_t(goal.minimize)), time, design.bill->cost};
}

std::int64_t Goal::trials() const {
  // Of 300 trials, one or more lie past the true p99 in 95 plans of 100: 0.99^300 is under 0.05.
  return bounds.contains(Limit::p99) ? 300 : usual_trials;
}

CapacityPlan make_plan(std::span<const Design> designs, const Goal& goal) {
  CapacityPlan plan{.goal = goal, .pareto = pareto_front(designs, goal)};
  std::vector<std::size_t> ranked;
  for (std::size_t at = 0; at < designs.size(); ++at) {
    if (plan.verdicts.emplace_back(verdict_on(designs[at], goal)).meets) ranked.push_back(at);
  }
  if (ranked.empty()) return plan;
  std::ranges::stable_sort(ranked, {}, [&](std::size_t at) { return standing(designs[at], goal); });
  plan.best = ranked.front();
  auto rest = std::span{ranked}.subspan(1);
  if (goal.minimize == Aim::time) {
    const Design& fastest = designs[ranked.front()];
    const auto is_level = [&](std::size_t at) {
      return slowness(designs[at], goal) <=
             slowness(fastest, goal) * (1 + fastest.figures.tie_with(designs[at].figures));
    };
    std::ranges::copy_if(ranked, std::back_inserter(plan.ties), [&](std::size_t at) {
      return is_level(at) ||
             (designs[at].figures.times.count > 1 && !fastest.figures.beats(designs[at].figures));
    });
    rest = std::ranges::stable_partition(ranked, is_level);
    plan.best = *std::ranges::min_element(ranked.begin(), ranked.end() - std::ssize(rest), {},
                                          [&](std::size_t at) { return designs[at].bill->cost; });
    std::erase(plan.ties, *plan.best);
  }
  plan.lead =
      lead_of(designs, *plan.best, rest.empty() ? std::nullopt : std::optional{rest.front()}, goal);
  return plan;
}

}  // namespace collsim
