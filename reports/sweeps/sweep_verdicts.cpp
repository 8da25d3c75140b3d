#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/summary.hpp"
#include "reports/sweeps/sweep_report.hpp"

namespace collsim {
namespace {

using Points = std::vector<std::size_t>;

/// In the quantity by which it is compared.
std::string speed_of(const Figures& figures) {
  if (figures.campaign) return long_time_text(figures.campaign->time);
  if (figures.fleet) return long_time_text(figures.time()) + " from a job's submission to its end";
  if (!figures.training) return to_text(figures.time());
  return limit_value_text(Limit::tokens_per_s, figures.training->tokens_per_s, 0) + " tokens/s";
}

/// "$1.2M (3.1%)"
std::string difference_text(Limit limit, double value, double other) {
  const double difference = std::abs(value - other);
  return fmt::format("{} ({:.1f}%)", limit_value_text(limit, difference, difference),
                     100 * difference / other);
}

/// How a sweep's choices fare in each of its cases.
class Contests {
 public:
  explicit Contests(const SweepReport& report) : designs_{report.designs} {
    std::vector<SweepAxis> axes = axes_of(report);
    // More nodes or a larger batch change the work itself, unless it is counted in tokens or jobs.
    const bool trains = std::ranges::any_of(
        designs_, [](const Design& one) { return one.figures.training || one.figures.fleet; });
    const SweepAxis::Kind kind = std::max(
        axes[choice_axis(axes)].kind, trains ? SweepAxis::Kind::scale : SweepAxis::Kind::choice);
    const auto rest = std::ranges::stable_partition(
        axes, [&](const SweepAxis& axis) { return axis.kind == kind; });
    choices_ = joined({axes.begin(), rest.begin()}, designs_.size());
    cases_ = joined(rest, designs_.size());
    by_case_.resize(cases_.values.size());
    for (std::size_t point = 0; point < designs_.size(); ++point) {
      if (figures(point).is_usable()) by_case_[cases_.value_at[point]].push_back(point);
    }
    std::erase(by_case_, Points{});
    for (Points& points : by_case_) rank(points);
  }

  [[nodiscard]] std::vector<std::string> verdicts() const {
    if (by_case_.empty()) return {"No point gave a result that can be used."};
    if (choices_.keys.empty()) return {trend()};
    if (by_case_.size() == 1) return {reason_to_choose(by_case_.front())};
    std::map<std::size_t, std::vector<const Points*>> wins;
    for (const Points& points : by_case_) {
      if (!is_a_draw(points)) wins[choices_.value_at[points.front()]].push_back(&points);
    }
    if (wins.empty())
      return {fmt::format("No {} is better than another, in any case.", choices_.name)};
    std::vector<std::pair<std::size_t, std::vector<const Points*>>> winners{wins.begin(),
                                                                            wins.end()};
    std::ranges::stable_sort(winners, std::greater{},
                             [](const auto& one) { return one.second.size(); });
    winners.resize(std::min(winners.size(), most_named));
    std::vector<std::string> shares;
    shares.reserve(winners.size());
    for (const auto& [choice, won] : winners)
      shares.push_back(
          fmt::format("{} in {}", choices_.settings[choice], with_commas(std::ssize(won))));
    auto& won = winners.front().second;
    std::ranges::stable_sort(won, {}, [&](const Points* points) { return gain_in(*points); });
    const Points& typical = *won[won.size() / 2];
    return {fmt::format("Of {}, choose {}.", counted(std::ssize(by_case_), "case"),
                        fmt::join(shares, "; ")),
            fmt::format("A typical case is {}. {}", case_at(typical.front()),
                        reason_to_choose(typical))};
  }

 private:
  static constexpr std::size_t most_named = 3;

  [[nodiscard]] const Figures& figures(std::size_t point) const { return designs_[point].figures; }
  [[nodiscard]] double cost(std::size_t point) const { return designs_[point].bill->cost.count; }
  [[nodiscard]] const std::string& choice_at(std::size_t point) const {
    return choices_.settings[choices_.value_at[point]];
  }
  [[nodiscard]] const std::string& case_at(std::size_t point) const {
    return cases_.settings[cases_.value_at[point]];
  }

  /// Those that the fastest does not beat come first, cheapest first. The rest follow by their
  /// pace.
  void rank(Points& points) const {
    std::ranges::stable_sort(points, {}, [&](std::size_t point) { return figures(point).pace(); });
    const Figures& fastest = figures(points.front());
    const auto beaten = std::ranges::stable_partition(
        points, [&](std::size_t point) { return !fastest.beats(figures(point)); });
    std::ranges::stable_sort(points.begin(), beaten.begin(), {},
                             [&](std::size_t point) { return cost(point); });
  }

  /// Whether nothing tells any of them from the first.
  [[nodiscard]] bool is_a_draw(const Points& points) const {
    return points.size() > 1 && !rival_in(points);
  }

  /// The first that is dearer than the winner, or slower.
  [[nodiscard]] std::optional<std::size_t> rival_in(const Points& points) const {
    const auto rival = std::ranges::find_if(points, [&](std::size_t point) {
      return cost(point) != cost(points.front()) || figures(points.front()).beats(figures(point));
    });
    return rival == points.end() ? std::nullopt : std::optional{*rival};
  }

  [[nodiscard]] double gain_in(const Points& points) const {
    return 1 - figures(points.front()).pace() /
                   figures(rival_in(points).value_or(points.front())).pace();
  }

  [[nodiscard]] std::string reason_to_choose(const Points& points) const {
    const std::size_t winner = points.front();
    const std::string speed = speed_of(figures(winner));
    if (points.size() == 1)
      return fmt::format("Only {} can be used, at {}.", choice_at(winner), speed);
    const auto rival = rival_in(points);
    if (!rival) return fmt::format("No {} is better than another, at {}.", choices_.name, speed);
    std::string text = "Choose " + choice_at(winner);
    if (const auto level = std::ranges::find(points, *rival) - points.begin() - 1; level > 0)
      text += level == 1 ? " or " + choice_at(points[1])
                         : fmt::format(" or one of {} that tie with it", level);
    const std::string other = choice_at(*rival);
    const std::string money = difference_text(Limit::cost, cost(winner), cost(*rival));
    if (gain_in(points) <= 0 || !figures(winner).beats(figures(*rival)))
      return fmt::format("{}: at {} it is as fast as {}, and saves {}.", text, speed, other, money);
    text += fmt::format(": it is the fastest, at {}, and takes {:.1f}% less time{} than {}", speed,
                        100 * gain_in(points), figures(winner).training ? " a token" : "", other);
    if (cost(winner) == cost(*rival)) return text + '.';
    return fmt::format("{}, for {} {}.", text, money,
                       cost(winner) > cost(*rival) ? "more" : "less");
  }

  /// Where there is nothing to choose.
  [[nodiscard]] std::string trend() const {
    const auto [least, most] = std::ranges::minmax(
        by_case_, {}, [&](const Points& points) { return figures(points.front()).pace(); });
    const auto at = [&](const Points& points) {
      return fmt::format("{} with {}", speed_of(figures(points.front())), case_at(points.front()));
    };
    if (by_case_.size() == 1) return fmt::format("The one result is {}.", at(least));
    return fmt::format("The results run from {} to {}.", at(least), at(most));
  }

  const std::vector<Design>& designs_;
  SweepAxis choices_;
  SweepAxis cases_;
  std::vector<Points> by_case_;  // the points that can be used, best first
};

/// "takes 52 days at 90% confidence"
std::string speed_text(const Design& design, const Goal& goal) {
  const Limit measure = measure_of_time(design, goal);
  const double value = value_under(measure, design, goal);
  const std::string text = limit_value_text(measure, value, value);
  if (measure == Limit::tokens_per_s) return fmt::format("trains {} tokens/s", text);
  if (measure == Limit::wait) return fmt::format("keeps jobs waiting for {} on average", text);
  if (measure == Limit::p90_wait) return "starts nine jobs in ten within " + text;
  if (measure == Limit::p99) return "has a p99 of " + text;
  return goal.confidence ? fmt::format("takes {} at {:g}% confidence", text, 100 * *goal.confidence)
                         : "takes " + text;
}

std::string lead_text(const SweepReport& report, const CapacityPlan& plan) {
  const Design& best = report.designs[*plan.best];
  const Design& rival = report.designs[*plan.lead.runner_up];
  const Goal& goal = plan.goal;
  const Limit aim = goal.minimize == Aim::power ? Limit::power : measure_of_cost(goal);
  const std::string other = settings_text(report, *plan.lead.runner_up);
  const std::string money =
      difference_text(aim, value_under(aim, best, goal), value_under(aim, rival, goal));
  const double sooner =
      100 * (1 - std::get<1>(standing(best, goal)) / std::get<1>(standing(rival, goal)));
  std::string text = fmt::format("It saves {} against the next best, {}", money, other);
  if (goal.minimize == Aim::time || plan.lead.ahead == 0) {
    text = fmt::format("It takes {:.1f}% less time than the next best, {}", sooner, other);
    if (value_under(aim, best, goal) > value_under(aim, rival, goal))
      text += fmt::format(", for {} more", money);
    if (!(sooner > 0)) return fmt::format("It ties with {}.", other);
  }
  if (best.figures.fleet)
    return text + ". That is for one draw of arrivals and failures: try other seeds.";
  return fmt::format("{}, and stays ahead in {:.0f}% of draws of the model's errors{}.", text,
                     std::floor(100 * plan.lead.confidence),
                     plan.lead.within_error() ? ", which is too few to be sure" : "");
}

std::vector<std::string> plan_verdicts(const SweepReport& report, const CapacityPlan& plan) {
  if (!plan.best)
    return {fmt::format("No design meets the plan, of {} tried.",
                        with_commas(std::ssize(report.designs)))};
  static constexpr std::array superlatives{"cheapest design", "fastest design",
                                           "least power-hungry design",
                                           "design with the cheapest run"};
  const Design& best = report.designs[*plan.best];
  const Goal& goal = plan.goal;
  const std::string settings = settings_text(report, *plan.best);
  std::vector verdicts{
      fmt::format("Buy {}: the {} within the limits costs {}{}{} and {}.",
                  settings.empty() ? "it" : settings, superlatives.at(std::size_t(goal.minimize)),
                  to_text(Dollars{value_under(measure_of_cost(goal), best, goal)}),
                  goal.minimize == Aim::run_cost ? " to run" : "",
                  goal.minimize == Aim::power ? ", draws " + to_text(best.bill->power) : "",
                  speed_text(best, goal))};
  const Lead& lead = plan.lead;
  if (!plan.ties.empty()) {
    const std::size_t next = std::ranges::min(
        plan.ties, {}, [&](std::size_t at) { return report.designs[at].bill->cost; });
    verdicts.push_back(
        fmt::format("It ties in time with {}, and saves {} against the cheapest of them.",
                    counted(std::ssize(plan.ties), "other"),
                    difference_text(Limit::cost, best.bill->cost.count,
                                    report.designs[next].bill->cost.count)));
  }
  if (lead.runner_up) verdicts.push_back(lead_text(report, plan));
  if (!lead.break_even.empty()) {
    const auto& [price, now, change] = lead.break_even.front();
    verdicts.push_back(fmt::format("The two cost the same if prices.{} {} from {} to {}.", price,
                                   change > 0 ? "rises" : "falls", to_text(now),
                                   to_text(Dollars{now.count * (1 + change)})));
  }
  if (lead.to_spare && *lead.to_spare < lead.error) {
    verdicts.push_back(
        fmt::format("It has {:.1f}% of time to spare, and real clusters take up to {:.0f}% longer "
                    "than predicted: calibrate, or leave a margin.",
                    100 * *lead.to_spare, 100 * lead.error));
  }
  return verdicts;
}

/// The points are in order, worst first.
std::vector<std::string> failure_verdicts(const SweepReport& report) {
  std::vector<std::string> fatal;
  for (const Design& design : report.designs) {
    if (!design.figures.done()) fatal.push_back(settings_text(report, fatal.size()));
  }
  std::vector verdicts{fatal.empty()
                           ? "No single failure stops the job."
                           : fmt::format("These stop the job: {}.", fmt::join(fatal, "; "))};
  if (fatal.size() < report.designs.size() &&
      report.designs[fatal.size()].figures.pace() > report.designs.back().figures.pace()) {
    const Figures& worst = report.designs[fatal.size()].figures;
    verdicts.push_back(fmt::format(
        "The worst that it survives is {}, which takes {:.2f} times as long as the best case.",
        settings_text(report, fatal.size()), worst.pace() / report.designs.back().figures.pace()));
  }
  return verdicts;
}

}  // namespace

std::vector<std::string> sweep_verdicts(const SweepReport& report) {
  if (report.plan) return plan_verdicts(report, *report.plan);
  if (report.tries_failures) return failure_verdicts(report);
  std::vector verdicts = Contests{report}.verdicts();
  const auto too_large = std::ranges::count_if(report.designs, [](const Design& one) {
    return one.figures.done() && !one.figures.is_usable();
  });
  if (too_large > 0)
    verdicts.push_back(fmt::format("{} not fit in memory, and cannot win.",
                                   counted(too_large, "point does", "points do")));
  return verdicts;
}

}  // namespace collsim
