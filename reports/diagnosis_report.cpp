#include "reports/diagnosis_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "reports/summary.hpp"

namespace collsim {
namespace {

/// In the order of the enumerators.
constexpr auto hypothesis_causes = std::to_array<std::string_view>(
    {"late", "slow", "bandwidth", "bandwidth", "latency", "bandwidth"});
constexpr auto verdict_names = std::to_array<std::string_view>(
    {"healthy", "faster", "explained", "partly_explained", "unexplained"});
constexpr auto verdict_sentences = std::to_array<std::string_view>({
    "healthy: the timings are within the scenario's own spread",
    "faster than the scenario allows: check its collective, or calibrate it",
    "the suspects explain the timings",
    "the suspects explain the timings only in part: take them as leads",
    "the timings are not healthy, but no fault that was tried fits: check the scenario, or "
    "calibrate it",
});

std::string suspect_lines(const Cluster& cluster, const Diagnosis& diagnosis) {
  constexpr std::size_t most_shown = 12;
  const auto& suspects = diagnosis.suspects;
  std::string text;
  bool has_ties = false;
  for (std::size_t at = 0; at < std::min(suspects.size(), most_shown); ++at) {
    const auto words = hypothesis_in_words(cluster, suspects[at].hypothesis);
    const bool is_tie = at > 0 && suspects[at].group == suspects[at - 1].group;
    has_ties |= is_tie;
    text += summary_line(at == 0 ? "suspects" : "",
                         is_tie ? "   or " + words
                                : fmt::format("{}. {}, which costs {}", suspects[at].group + 1,
                                              words, to_text(suspects[at].cost)));
  }
  if (suspects.size() > most_shown) {
    text += summary_line(
        "", fmt::format("and {} more, which --json lists", suspects.size() - most_shown));
  }
  if (has_ties) text += summary_line("", "The timings cannot tell apart those joined by 'or'.");
  if (diagnosis.is_open) {
    text +=
        summary_line("", "Parts that were not tried may fit as well, and so may a scenario that");
    text += summary_line("", "is too fast. Time a ring, or half of the ranks.");
  }
  return text;
}

Json suspect_json(const Cluster& cluster, const Suspect& suspect) {
  const FaultHypothesis& hypothesis = suspect.hypothesis;
  Json::Object object;
  if (hypothesis.is_rank()) {
    object.emplace_back("rank", hypothesis.part);
  } else if (hypothesis.is_link()) {
    object.emplace_back("link", Json::Array{cluster.name(cluster.source(hypothesis.part)),
                                            cluster.name(cluster.target(hypothesis.part))});
  } else {
    object.emplace_back("switch", cluster.name(hypothesis.part));
  }
  object.emplace_back("cause", hypothesis_causes.at(std::size_t(hypothesis.kind)));
  object.emplace_back("cost_s", suspect.cost.count());
  object.emplace_back("group", suspect.group);
  if (hypothesis.adds_time()) {
    object.emplace_back(hypothesis.is_rank() ? "delay_s" : "latency_s", hypothesis.delay().count());
  } else if (hypothesis.is_rank()) {
    object.emplace_back("slowdown", hypothesis.slowdown());
  } else {
    object.emplace_back("bandwidth_share", hypothesis.share());
  }
  if (hypothesis.kind == FaultHypothesis::Kind::slow_one_way) object.emplace_back("one_way", true);
  return object;
}

}  // namespace

std::string hypothesis_in_words(const Cluster& cluster, const FaultHypothesis& hypothesis) {
  if (hypothesis.is_rank()) {
    return fmt::format("rank {} ({}) {}", hypothesis.part, cluster.name(hypothesis.part),
                       hypothesis.adds_time()
                           ? fmt::format("joins {} late", to_text(hypothesis.delay()))
                           : fmt::format("takes {:.3g} times as long to compute and reduce",
                                         hypothesis.slowdown()));
  }
  const auto harm = hypothesis.adds_time()
                        ? fmt::format("adds {} of latency", to_text(hypothesis.delay()))
                        : fmt::format("runs at {:.3g}%", 100 * hypothesis.share());
  if (!hypothesis.is_link())
    return fmt::format("switch {} {}", cluster.name(hypothesis.part), harm);
  return fmt::format("link {} {} {} {}", cluster.name(cluster.source(hypothesis.part)),
                     hypothesis.kind == FaultHypothesis::Kind::slow_one_way ? "to" : "-",
                     cluster.name(cluster.target(hypothesis.part)), harm);
}

std::string diagnosis_text(const Cluster& cluster, const Diagnosis& diagnosis) {
  return summary_line("verdict", verdict_sentences.at(std::size_t(diagnosis.verdict))) +
         suspect_lines(cluster, diagnosis) +
         summary_line("observed",
                      fmt::format("{}, from {} of {} and {}", to_text(diagnosis.observed),
                                  with_commas(diagnosis.ranks_seen),
                                  counted(diagnosis.collective.rank_count(), "rank"),
                                  counted(diagnosis.iterations_seen, "iteration"))) +
         summary_line("healthy", to_text(diagnosis.healthy)) +
         summary_line("replayed",
                      fmt::format("{}: a residual of {:+.2f}%, and {} on a typical rank",
                                  to_text(diagnosis.reproduced), 100 * diagnosis.residual(),
                                  to_text(diagnosis.rank_error)));
}

Json::Object diagnosis_json(const Cluster& cluster, const Diagnosis& diagnosis) {
  Json::Array suspects;
  for (const Suspect& suspect : diagnosis.suspects)
    suspects.push_back(suspect_json(cluster, suspect));
  return {{"verdict", verdict_names.at(std::size_t(diagnosis.verdict))},
          {"suspects", std::move(suspects)},
          {"others_may_fit", diagnosis.is_open},
          {"observed_s", diagnosis.observed.count()},
          {"healthy_s", diagnosis.healthy.count()},
          {"reproduced_s", diagnosis.reproduced.count()},
          {"residual", diagnosis.residual()},
          {"rank_error_s", diagnosis.rank_error.count()},
          {"ranks_seen", diagnosis.ranks_seen},
          {"iterations_seen", diagnosis.iterations_seen},
          {"simulations", diagnosis.simulations}};
}

}  // namespace collsim
