#include "reports/replay_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/summary.hpp"

namespace collsim {
namespace {

template <class NameOf>
std::string worst_line(std::string_view label, std::vector<std::pair<double, std::size_t>> parts,
                       const NameOf& name_of_part) {
  constexpr std::size_t most_shown = 4;
  std::ranges::stable_sort(parts, std::greater{}, [](const auto& part) { return part.first; });
  std::string text;
  for (const auto& [slowdown, part] : std::span{parts}.first(std::min(parts.size(), most_shown)))
    text += fmt::format("{}{}: {:.2f}", text.empty() ? "" : ", ", name_of_part(part), slowdown);
  return summary_line(label, text);
}

std::vector<std::pair<double, std::size_t>> numbered(std::span<const double> slowdowns) {
  std::vector<std::pair<double, std::size_t>> parts;
  for (const double slowdown : slowdowns) parts.emplace_back(slowdown, parts.size());
  return parts;
}

Json by_number(const std::map<std::int64_t, double>& slowdowns) {
  Json::Object members;
  for (const auto& [number, slowdown] : slowdowns)
    members.emplace_back(std::to_string(number), slowdown);
  return members;
}

std::string analysis_lines(const JobGraph& graph, const JobAnalysis& analysis) {
  const RecordedJob& job = graph.job();
  std::string text =
      summary_line("observed step", to_text(analysis.observed.mean_step())) +
      summary_line("replayed", to_text(analysis.replayed.mean_step())) +
      summary_line("ideal", fmt::format("{}, with all compute at its mean",
                                        to_text(analysis.ideal.mean_step()))) +
      summary_line("slowdown",
                   fmt::format("{:.3f}; below, the worst parts, each alone", analysis.slowdown()));
  const auto of_map = [](const std::map<std::int64_t, double>& slowdowns) {
    std::vector<std::pair<double, std::size_t>> parts;
    parts.reserve(slowdowns.size());
    for (const auto& [number, slowdown] : slowdowns) parts.emplace_back(slowdown, number);
    return parts;
  };
  auto kinds = numbered(analysis.by_kind);
  std::erase_if(kinds, [&](const auto& kind) { return job.kinds[kind.second].is_implied; });
  text += worst_line("by rank", numbered(analysis.by_worker),
                     [&](std::size_t worker) { return job.workers[worker].rank; }) +
          worst_line("by stage", of_map(analysis.by_stage), std::identity{}) +
          worst_line("by replica", of_map(analysis.by_dp_rank), std::identity{}) +
          worst_line("by operation", kinds, [&](std::size_t kind) { return job.kinds[kind].name; });
  if (graph.largest_offset() > Seconds{})
    text += summary_line("clocks",
                         "aligned; they were up to " + to_text(graph.largest_offset()) + " apart");
  return text;
}

Json::Object analysis_json(const JobGraph& graph, const JobAnalysis& analysis) {
  const RecordedJob& job = graph.job();
  Json::Object by_op;
  for (std::size_t kind = 0; kind < job.kinds.size(); ++kind) {
    if (!job.kinds[kind].is_implied)
      by_op.emplace_back(job.kinds[kind].name, analysis.by_kind[kind]);
  }
  std::map<std::int64_t, double> by_rank;
  for (std::size_t worker = 0; worker < job.workers.size(); ++worker)
    by_rank[job.workers[worker].rank] = analysis.by_worker[worker];
  Json::Array steps;
  for (std::size_t step = 0; step < graph.steps().size(); ++step) {
    steps.emplace_back(Json::Object{{"step", graph.steps()[step]},
                                    {"observed_s", analysis.observed.step_times[step]},
                                    {"replayed_s", analysis.replayed.step_times[step]},
                                    {"ideal_s", analysis.ideal.step_times[step]}});
  }
  return {{"workers", job.workers.size()},
          {"operations",
           std::ranges::count_if(
               job.ops, [&](const RecordedOp& op) { return !job.kinds[op.kind].is_implied; })},
          {"observed_step_s", analysis.observed.mean_step().count()},
          {"replayed_step_s", analysis.replayed.mean_step().count()},
          {"ideal_step_s", analysis.ideal.mean_step().count()},
          {"slowdown", analysis.slowdown()},
          {"clock_offset_s", graph.largest_offset().count()},
          {"by_stage", by_number(analysis.by_stage)},
          {"by_dp_rank", by_number(analysis.by_dp_rank)},
          {"by_op", std::move(by_op)},
          {"by_rank", by_number(by_rank)},
          {"steps", std::move(steps)}};
}

std::string suspect_verdict(const NamedSuspect& suspect, const ReplayReport& report) {
  if (!suspect.cost) return suspect.text() + '.';
  const std::string hidden =
      suspect.cost_alone > 2 * *suspect.cost
          ? fmt::format(", and {} once the others are mended", to_text(suspect.cost_alone))
          : "";
  return fmt::format("{}. It costs {} of a step's {}{}.", suspect.text(), to_text(*suspect.cost),
                     to_text(report.analysis->replayed.mean_step()), hidden);
}

}  // namespace

std::string replay_headline(const ReplayReport& report) {
  if (report.dumps > 0) return "The flight recorders of " + counted(report.dumps, "rank");
  if (report.graph == nullptr)
    return fmt::format("A log of steps {} to {}", report.history->steps.front().first,
                       report.history->steps.back().last);
  return fmt::format("A recorded job of {}, in {} of {}, over {}",
                     counted(std::ssize(report.graph->job().workers), "worker"),
                     counted(std::ssize(report.analysis->by_dp_rank), "replica"),
                     counted(std::ssize(report.analysis->by_stage), "stage"),
                     counted(std::ssize(report.graph->steps()), "step"));
}

std::vector<std::string> replay_verdicts(const ReplayReport& report) {
  std::vector<std::string> verdicts;
  verdicts.reserve(report.suspects.size());
  for (const NamedSuspect& suspect : report.suspects)
    verdicts.push_back(suspect_verdict(suspect, report));
  if (report.dumps > 0 && verdicts.empty())
    verdicts.emplace_back("No hang shows in these dumps: every call has ended.");
  if (report.graph != nullptr && report.analysis->causes.all.empty()) {
    verdicts.push_back(
        fmt::format("No straggler in this trace: no cause costs much of the step of {}. What slows "
                    "all workers alike does not show here, "
                    "nor does a rank that was not recorded and that all wait for.",
                    to_text(report.analysis->replayed.mean_step())));
  }
  if (!report.history) return verdicts;
  const auto& episodes = report.history->episodes;
  if (episodes.empty() && verdicts.empty())
    verdicts.push_back(
        fmt::format("No step is much slower than the usual {}.", to_text(report.history->usual)));
  std::ranges::move(history_verdicts(*report.history), std::back_inserter(verdicts));
  const auto is_traced = [&](const StepTime& slow) {
    return report.graph != nullptr &&
           std::ranges::any_of(report.graph->steps(), [&](std::int64_t step) {
             return slow.first <= step && step <= slow.last;
           });
  };
  if (!episodes.empty() && std::ranges::none_of(episodes, is_traced))
    verdicts.emplace_back(
        "No trace is of a slow step. To name a cause, record one, on a rank of each node at "
        "least.");
  return verdicts;
}

std::string replay_text(const ReplayReport& report) {
  std::string text = replay_headline(report) + "\n\n";
  for (const std::string& verdict : replay_verdicts(report)) text += verdict + '\n';
  return report.graph == nullptr ? text
                                 : text + '\n' + analysis_lines(*report.graph, *report.analysis) +
                                       remedies_text(report.remedies);
}

Json::Object replay_json(const ReplayReport& report) {
  Json::Object members;
  if (report.graph != nullptr) {
    members = analysis_json(*report.graph, *report.analysis);
  } else if (report.history) {
    Json::Array steps;
    for (const auto& [first, last, time] : report.history->steps)
      steps.emplace_back(Json::Object{{"step", last}, {"observed_s", time.count()}});
    members = {{"observed_step_s", report.history->mean.count()}, {"steps", std::move(steps)}};
  }
  if (report.history) std::ranges::move(history_json(*report.history), std::back_inserter(members));
  Json::Array suspects;
  for (const NamedSuspect& suspect : report.suspects) suspects.push_back(suspect_json(suspect));
  members.insert(members.end(),
                 {{"suspects", std::move(suspects)}, {"remedies", remedies_json(report.remedies)}});
  return members;
}

}  // namespace collsim
