#include "api/sweeps/rounds.hpp"

#include <map>
#include <numeric>

#include "sim/studies/plan/bisection.hpp"

namespace collsim {
namespace {

Bisection::Outcome outcome_of(const Design& design, const Goal& goal) {
  using enum Bisection::Outcome;
  if (!design.figures.done()) return no_result;
  // Where failures take most of the time, more nodes only make it worse.
  if (const auto& campaign = design.figures.campaign;
      campaign && campaign->work < campaign->time / 2)
    return enough;
  return make_plan({&design, 1}, goal).verdicts.front().is_too_small() ? too_small : enough;
}

}  // namespace

SweepReport run_in_rounds(const Grid& grid, const std::optional<Goal>& goal, const RunPoints& run) {
  std::vector<Bisection> searches;
  for (auto& points : goal ? grid.bisected_runs() : decltype(grid.bisected_runs()){})
    searches.emplace_back(std::move(points));
  if (searches.empty()) {
    std::vector<std::int64_t> all(grid.size());
    std::iota(all.begin(), all.end(), 0);
    return run(all);
  }
  SweepReport report{.is_bisected = true};
  std::map<std::int64_t, std::pair<std::vector<SweptValue>, Design>> tried;
  while (!searches.empty()) {
    std::vector<std::int64_t> numbers;
    numbers.reserve(searches.size());
    for (const Bisection& search : searches) numbers.push_back(search.next().value());
    const SweepReport round = run(numbers);
    const bool is_first = std::exchange(report.keys, round.keys).empty();
    for (std::size_t at = 0; at < searches.size(); ++at) {
      searches[at].take(outcome_of(round.designs[at], *goal));
      // Of the many counts that a batch or a fabric refuses, one is enough to show.
      if (is_first || round.designs[at].figures.done())
        tried[numbers[at]] = {round.values[at], round.designs[at]};
    }
    std::erase_if(searches, [](const Bisection& search) { return !search.next(); });
  }
  for (auto& [number, point] : tried) {
    report.values.push_back(std::move(point.first));
    report.designs.push_back(std::move(point.second));
  }
  return report;
}

}  // namespace collsim
