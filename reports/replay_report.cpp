#include "reports/replay_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/summary.hpp"

namespace collsim {
namespace {

std::string worker_name(const RecordedWorker& worker) {
  return fmt::format("rank {} (stage {} of replica {})", worker.rank, worker.stage, worker.dp_rank);
}

std::string cause_in_words(const Cause& cause, const RecordedJob& job) {
  const std::string who = cause.worker ? worker_name(job.workers[*cause.worker]) : "";
  switch (cause.kind) {
    case Cause::Kind::slow:
      return fmt::format(
          "A slow GPU: {} takes {:.2f} times as long to compute. Check its clocks, power and "
          "cooling, or replace it",
          who, cause.factor);
    case Cause::Kind::stage_imbalance:
      return fmt::format(
          "An unbalanced stage: stage {} has {:.2f} times the mean stage's work. Move layers off "
          "it",
          *cause.stage, cause.factor);
    case Cause::Kind::sequence_imbalance:
      return fmt::format(
          "Uneven sequence lengths: micro-batches' work varies by {:.0f}%. Pack them by the sum of "
          "squared lengths",
          100 * cause.factor);
    case Cause::Kind::pauses:
      return fmt::format(
          "Pauses, as of garbage collection: {} for about {} every {}. Collect on all ranks at the "
          "same step",
          cause.worker ? who + " stops" : "workers stop", to_text(cause.length),
          to_text(cause.every));
    case Cause::Kind::late:
      return fmt::format(
          "Late data: {} starts a step {} late. Check the data loader and its storage",
          cause.worker ? who : "one worker or another", to_text(cause.length));
    case Cause::Kind::network: break;
  }
  return fmt::format(
      "Slow transfers: {} take up to {:.1f} times as long as their peers. collsim diagnose names "
      "the link, given a scenario",
      cause.worker ? "those of " + who : "some", cause.factor);
}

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

}  // namespace

std::string replay_headline(const JobGraph& graph, const JobAnalysis& analysis) {
  return fmt::format("A recorded job of {}, in {} of {}, over {}",
                     counted(std::ssize(graph.job().workers), "worker"),
                     counted(std::ssize(analysis.by_dp_rank), "replica"),
                     counted(std::ssize(analysis.by_stage), "stage"),
                     counted(std::ssize(graph.steps()), "step"));
}

std::vector<std::string> replay_verdicts(const RecordedJob& job, const JobAnalysis& analysis) {
  const Seconds step = analysis.replayed.mean_step();
  if (analysis.causes.empty()) {
    return {
        fmt::format("No straggler in this trace: no cause costs much of the step of {}. What slows "
                    "all workers alike does not show here.",
                    to_text(step))};
  }
  std::vector<std::string> verdicts;
  verdicts.reserve(analysis.causes.size());
  for (const Cause& cause : analysis.causes) {
    verdicts.push_back(fmt::format("{}. It costs {} of a step's {}.", cause_in_words(cause, job),
                                   to_text(cause.cost), to_text(step)));
  }
  return verdicts;
}

std::string replay_text(const JobGraph& graph, const JobAnalysis& analysis) {
  const RecordedJob& job = graph.job();
  std::string text = replay_headline(graph, analysis) + "\n\n";
  for (const std::string& verdict : replay_verdicts(job, analysis)) text += verdict + '\n';
  text += '\n' + summary_line("observed step", to_text(analysis.observed.mean_step())) +
          summary_line("replayed", to_text(analysis.replayed.mean_step())) +
          summary_line("ideal", fmt::format("{}, with all compute at its mean",
                                            to_text(analysis.ideal.mean_step()))) +
          summary_line("slowdown", fmt::format("{:.3f}; below, the worst parts, each alone",
                                               analysis.slowdown()));
  const auto of_map = [](const std::map<std::int64_t, double>& slowdowns) {
    std::vector<std::pair<double, std::size_t>> parts;
    parts.reserve(slowdowns.size());
    for (const auto& [number, slowdown] : slowdowns) parts.emplace_back(slowdown, number);
    return parts;
  };
  text += worst_line("by rank", numbered(analysis.by_worker),
                     [&](std::size_t worker) { return job.workers[worker].rank; }) +
          worst_line("by stage", of_map(analysis.by_stage), std::identity{}) +
          worst_line("by replica", of_map(analysis.by_dp_rank), std::identity{}) +
          worst_line("by operation", numbered(analysis.by_kind),
                     [&](std::size_t kind) { return job.kinds[kind].name; });
  if (graph.largest_offset() > Seconds{})
    text += summary_line("clocks",
                         "aligned; they were up to " + to_text(graph.largest_offset()) + " apart");
  return text;
}

Json::Object replay_json(const JobGraph& graph, const JobAnalysis& analysis) {
  const RecordedJob& job = graph.job();
  Json::Object by_op;
  for (std::size_t kind = 0; kind < job.kinds.size(); ++kind)
    by_op.emplace_back(job.kinds[kind].name, analysis.by_kind[kind]);
  std::map<std::int64_t, double> by_rank;
  for (std::size_t worker = 0; worker < job.workers.size(); ++worker)
    by_rank[job.workers[worker].rank] = analysis.by_worker[worker];
  Json::Array suspects;
  for (const Cause& cause : analysis.causes) {
    Json::Object members{{"cause", cause_names.at(std::size_t(cause.kind))},
                         {"cost_s", cause.cost.count()}};
    if (cause.worker) members.emplace_back("rank", job.workers[*cause.worker].rank);
    if (cause.stage) members.emplace_back("stage", *cause.stage);
    members.emplace_back("text", cause_in_words(cause, job));
    suspects.emplace_back(std::move(members));
  }
  Json::Array steps;
  for (std::size_t step = 0; step < graph.steps().size(); ++step) {
    steps.emplace_back(Json::Object{{"step", graph.steps()[step]},
                                    {"observed_s", analysis.observed.step_times[step]},
                                    {"replayed_s", analysis.replayed.step_times[step]},
                                    {"ideal_s", analysis.ideal.step_times[step]}});
  }
  return {{"workers", job.workers.size()},
          {"operations", job.ops.size()},
          {"observed_step_s", analysis.observed.mean_step().count()},
          {"replayed_step_s", analysis.replayed.mean_step().count()},
          {"ideal_step_s", analysis.ideal.mean_step().count()},
          {"slowdown", analysis.slowdown()},
          {"clock_offset_s", graph.largest_offset().count()},
          {"suspects", std::move(suspects)},
          {"by_stage", by_number(analysis.by_stage)},
          {"by_dp_rank", by_number(analysis.by_dp_rank)},
          {"by_op", std::move(by_op)},
          {"by_rank", by_number(by_rank)},
          {"steps", std::move(steps)}};
}

}  // namespace collsim
