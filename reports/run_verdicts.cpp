#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reports/run_report.hpp"
#include "reports/summary.hpp"

namespace collsim {
namespace {

/// Less would be told as 0%.
constexpr double least_share_to_fix = 0.005;

std::string time_sentence(const Workload& workload, const RunResult& result) {
  if (result.time == Seconds{}) return "The run takes no time.";
  const bool trains = workload.jobs.size() == 1 && workload.jobs.front().training;
  const std::string time = to_text(result.time);
  std::string text = fmt::format("{} takes {}", trains ? "A step" : "The run", time);
  if (const auto& each = result.iterations) {
    text = fmt::format("{} takes {} at the median and {} at the 99th percentile; all {} take {}",
                       trains ? "A step" : "An iteration", to_text(each->p50), to_text(each->p99),
                       with_commas(each->count), time);
  }
  if (const auto& trials = result.trials)
    text += fmt::format(" in the median of {}, and {} in the worst",
                        counted(trials->count, "trial"), to_text(trials->max));
  return text + '.';
}

/// Empty where no repair is worth naming.
std::vector<std::string> repair_sentences(const Cluster& cluster, const BlameList& list,
                                          Seconds time) {
  constexpr std::size_t most_named = 4;
  const auto saving = [&](Seconds cost) {
    return fmt::format("saves {}, or {:.0f}%", to_text(cost), 100 * (cost / time));
  };
  std::vector<std::string> sentences;
  const auto first = std::ranges::find_if(list.entries, [&](const Blame& blame) {
    return blame.cost > time * least_share_to_fix && !blame.unresolved;
  });
  if (first != list.entries.end())
    sentences.push_back(
        fmt::format("Fix first: {}. That {}.", accusation(cluster, *first), saving(first->cost)));
  std::vector<std::string> masked;
  for (const Blame& blame : list.entries) {
    if (blame.masked) masked.push_back(accusation(cluster, blame));
  }
  if (masked.empty() || list.all_faults.value() <= time * least_share_to_fix) return sentences;
  if (masked.size() > most_named) {
    masked[most_named - 1] = fmt::format("{} more", masked.size() - most_named + 1);
    masked.resize(most_named);
  }
  sentences.push_back(fmt::format("Faults mask each other: {}. Fixing all faults {}.",
                                  fmt::join(masked, " and "), saving(*list.all_faults)));
  return sentences;
}

std::vector<std::string> cause_sentences(const Cluster& cluster, const Explanation& explanation,
                                         Seconds time) {
  const BlameList& list = explanation.blame;
  std::vector<std::string> sentences = repair_sentences(cluster, list, time);
  const bool has_repair = !sentences.empty();
  if (explanation.path) {
    const auto& totals = explanation.path->totals;
    const auto* const most = std::ranges::max_element(totals);
    sentences.push_back(fmt::format("The largest part of the critical path is {}: {:.0f}%.",
                                    spending_phrase(static_cast<Spent>(most - totals.begin())),
                                    100 * (*most / time)));
  }
  if (!has_repair) {
    sentences.push_back(
        std::ranges::any_of(list.entries, &Blame::unresolved)
            ? fmt::format("No suspect stands out from this result's uncertainty of {}.",
                          to_text(list.chaotic_spread))
            : "No single fault or contended link costs 1% of the time.");
  }
  if (!explanation.job.empty())
    sentences.push_back(
        fmt::format("These causes are of {}, the last job to end.", explanation.job));
  if (explanation.bound.time > Seconds{})
    sentences.push_back(fmt::format("No algorithm can beat {} on this hardware, given {}.",
                                    to_text(explanation.bound.time), explanation.bound.reason));
  return sentences;
}

std::string corruption_sentence(const Corruption& corruption) {
  constexpr std::size_t most_named = 16;
  if (corruption.ranks.empty()) return "The flipped bit changes no output.";
  std::vector<std::uint32_t> named{corruption.ranks.begin(), corruption.ranks.end()};
  named.resize(std::min(named.size(), most_named));
  return fmt::format("The flipped bit leaves {} wrong ({}{}), {}.",
                     counted(std::ssize(corruption.ranks), "rank"), fmt::join(named, ", "),
                     named.size() < corruption.ranks.size() ? ", ..." : "",
                     corruption.ranks_agree ? "and no comparison of ranks would show it"
                                            : "and the ranks no longer agree");
}

}  // namespace

std::vector<std::string> run_verdicts(const Scenario& scenario, const RunResult& result) {
  std::vector verdicts{time_sentence(scenario.workload, result)};
  if (result.explanation && result.time > Seconds{}) {
    const std::string time = verdicts.front();
    verdicts = cause_sentences(*scenario.cluster, *result.explanation, result.time);
    verdicts.front().insert(0, time + ' ');
  }
  std::ranges::move(pause_verdicts(scenario, result.pauses), std::back_inserter(verdicts));
  if (result.check.corrupted)
    verdicts.insert(verdicts.begin(), corruption_sentence(*result.check.corrupted));
  if (result.campaign)
    verdicts.insert(verdicts.begin(), campaign_verdict(*scenario.campaign, *result.campaign));
  return verdicts;
}

}  // namespace collsim
