#include "reports/suspects_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/run_report.hpp"
#include "reports/summary.hpp"

namespace collsim {
namespace {

std::string ranks_text(const std::vector<std::int64_t>& ranks) {
  return (ranks.size() == 1 ? "rank " : "ranks ") + numbers_text(ranks);
}

std::string workers_text(const Cause& cause, const RecordedJob& job) {
  std::vector<std::int64_t> ranks;
  ranks.reserve(cause.workers.size());
  for (const std::uint32_t worker : cause.workers) ranks.push_back(job.workers[worker].rank);
  if (ranks.size() != 1)
    return ranks.empty() ? "one worker or another" : "each of " + ranks_text(ranks);
  const RecordedWorker& worker = job.workers[cause.workers.front()];
  return fmt::format("rank {} (stage {} of replica {})", worker.rank, worker.stage, worker.dp_rank);
}

/// The finding and the advice.
std::pair<std::string, std::string> words_for(const Cause& cause, const RecordedJob& job) {
  using enum Cause::Kind;
  const std::string who = workers_text(cause, job);
  const std::string whose = cause.ranks.empty() ? "the ranks" : ranks_text(cause.ranks);
  const std::string length = to_text(cause.length);
  const bool has_experts = std::ranges::any_of(job.kinds, [](const OpKind& kind) {
    return kind.name.starts_with("expert") || kind.name == "all_to_all";
  });
  switch (cause.kind) {
    case slow:
      return {
          fmt::format("A slow GPU: {} takes {:.2f} times as long to compute", who, cause.factor),
          fmt::format("Swap the node of {}, or mend its clocks, power or cooling{}", whose,
                      has_experts ? ", unless it has the busiest experts" : "")};
    case stage_imbalance:
      return {fmt::format("An unbalanced stage: stage {} has {:.2f} times the mean stage's work",
                          *cause.stage, cause.factor),
              fmt::format("Move layers off stage {}, unless all its GPUs are slow", *cause.stage)};
    case sequence_imbalance:
      return {fmt::format("Uneven sequence lengths: micro-batches' work varies by {:.0f}%",
                          100 * cause.factor),
              "Pack sequences by the sum of their squared lengths"};
    case pauses:
      return {fmt::format("Pauses, as of garbage collection: {} stops for about {} every {}", who,
                          length, to_text(cause.every)),
              "Collect garbage on all ranks at the same step"};
    case late:
      return {fmt::format("Late data: {} starts a step {} late", who,
                          cause.workers.empty() ? to_text(cause.cost_alone) : length),
              "Mend the data loader or the storage of " + whose};
    case host:
      return {fmt::format(
                  "A slow host: the kernels of {} are as quick as others', but further apart", who),
              fmt::format("Free the CPUs of {}, or swap the node", whose)};
    case untraced:
    case missing:
      return {fmt::format("A straggler that was not recorded: {} waits for it in its calls", who),
              cause.ranks.empty() ? "Record the other members of those calls" : "Record " + whose};
    case network: break;
  }
  return {fmt::format("Slow transfers: those of {} take up to {:.1f} times as long as their peers",
                      who, cause.factor),
          "Mend the link, which collsim diagnose names from a scenario"};
}

std::string steps_text(const StepTime& steps) {
  return steps.first == steps.last ? fmt::format("step {}", steps.first)
                                   : fmt::format("steps {} to {}", steps.first, steps.last);
}

}  // namespace

std::string numbers_text(std::vector<std::int64_t> numbers) {
  constexpr std::size_t most_runs = 8;
  std::ranges::sort(numbers);
  std::vector<std::string> runs;
  for (std::size_t first = 0, end = 1; first < numbers.size(); first = end++) {
    if (runs.size() == most_runs)
      return fmt::format("{} and {} more", fmt::join(runs, ", "), numbers.size() - first);
    while (end < numbers.size() && numbers[end] <= numbers[end - 1] + 1) ++end;
    runs.push_back(end - first == 1 ? std::to_string(numbers[first])
                                    : fmt::format("{} to {}", numbers[first], numbers[end - 1]));
  }
  return fmt::to_string(fmt::join(runs, ", "));
}

std::optional<std::int64_t> NamedSuspect::rank() const {
  if (ranks.empty() || (ranks.size() > 1 && (kind == Cause::Kind::untraced || !cost)))
    return std::nullopt;
  return ranks.front();
}

NamedSuspect named_suspect(const Cause& cause, const RecordedJob& job,
                           const std::optional<StepHistory>& log) {
  NamedSuspect suspect{.kind = cause.kind,
                       .ranks = cause.ranks,
                       .stage = cause.stage,
                       .cost = cause.cost,
                       .cost_alone = cause.cost_alone};
  std::tie(suspect.finding, suspect.advice) = words_for(cause, job);
  for (const std::uint32_t step : cause.steps) suspect.steps.push_back(job.steps[step]);
  for (const auto& [first, last, time] : log&& cause.steps.empty() && !cause.workers.empty()
                                             ? log->episodes
                                             : std::vector<StepTime>{}) {
    if (first > job.steps.front() || last < job.steps.back()) continue;
    for (std::int64_t step = first; step <= std::min(last, first + 100'000); ++step)
      suspect.steps.push_back(step);
  }
  if (!suspect.steps.empty()) suspect.finding += ", in steps " + numbers_text(suspect.steps);
  return suspect;
}

NamedSuspect named_suspect(const Hang& hang) {
  const std::string who = ranks_text(hang.ranks);
  const std::string call =
      fmt::format("{}{} of group {} ({})", hang.call.name,
                  hang.call.peer ? "" : fmt::format(" number {}", hang.call.number),
                  hang.call.group, hang.role);
  const std::string held = fmt::format(", which holds up at least {}", ranks_text(hang.waiting));
  NamedSuspect suspect{hang.kind, fmt::format("A hang: {} never joined {}{}", who, call, held),
                       "Look at its stack and its GPU's errors", hang.ranks};
  if (hang.is_cycle) {
    suspect.finding =
        fmt::format("A deadlock: {} wait for each other, one of them in {}", who, call);
    suspect.advice = "Make their calls in one order";
  } else if (hang.kind == Cause::Kind::untraced) {
    suspect.finding =
        fmt::format("A hang: {} left no dump, and is awaited in {}{}", who, call, held);
    suspect.advice = "Get its dump, or see whether it died";
  } else if (hang.kind == Cause::Kind::network) {
    suspect.finding = fmt::format("A hang: nobody is missing, but {} never ended on {}", call, who);
    suspect.advice = "Check that they made the same call, and then their links and GPUs";
  }
  return suspect;
}

Json suspect_json(const NamedSuspect& suspect) {
  Json::Object members{{"cause", cause_names.at(std::size_t(suspect.kind))},
                       {"cost_s", suspect.cost ? Json{suspect.cost->count()} : Json{}}};
  if (suspect.cost) members.emplace_back("cost_alone_s", suspect.cost_alone.count());
  if (suspect.rank()) members.emplace_back("rank", *suspect.rank());
  members.emplace_back("ranks", Json::Array(suspect.ranks.begin(), suspect.ranks.end()));
  if (suspect.stage) members.emplace_back("stage", *suspect.stage);
  if (!suspect.steps.empty())
    members.emplace_back("steps", Json::Array(suspect.steps.begin(), suspect.steps.end()));
  members.emplace_back("text", suspect.text());
  return members;
}

std::vector<std::string> history_verdicts(const StepHistory& history) {
  std::vector<std::string> verdicts;
  if (!history.episodes.empty()) {
    const auto lost = [&](const StepTime& steps) {
      return (steps.time - history.usual) * (steps.last - steps.first + 1);
    };
    const StepTime worst = std::ranges::max(history.episodes, {}, lost);
    verdicts.push_back(fmt::format(
        "The job was slow in {}, taking {:.2f} times its usual {} and losing {}{}.",
        steps_text(worst), worst.time / history.usual, to_text(history.usual), to_text(lost(worst)),
        history.episodes.size() > 1
            ? fmt::format(": the worst of {} episodes", history.episodes.size())
            : ""));
  }
  if (!history.warm_up.empty())
    verdicts.push_back(fmt::format("The warm-up is left out: step{} {}.",
                                   history.warm_up.size() > 1 ? "s" : "",
                                   numbers_text(history.warm_up)));
  return verdicts;
}

Json::Object history_json(const StepHistory& history) {
  Json::Array episodes;
  for (const auto& [first, last, time] : history.episodes)
    episodes.emplace_back(Json::Object{
        {"first_step", first}, {"last_step", last}, {"slowdown", time / history.usual}});
  return {{"usual_step_s", history.usual.count()},
          {"warm_up_steps", Json::Array(history.warm_up.begin(), history.warm_up.end())},
          {"episodes", std::move(episodes)}};
}

std::string remedies_text(std::span<const Remedy> remedies) {
  std::string text;
  for (const auto& [what, saves, pays_after] : remedies) {
    if (pays_after)
      text += summary_line(text.empty() ? "remedies" : "",
                           fmt::format("{}: saves {} a step, and pays for a restart after {}", what,
                                       to_text(saves), long_time_text(*pays_after)));
  }
  return text.empty() ? text : text + summary_line("", "With less than that left to run, carry on");
}

Json remedies_json(std::span<const Remedy> remedies) {
  Json::Array all;
  for (const auto& [text, saves, pays_after] : remedies)
    all.emplace_back(
        Json::Object{{"text", text},
                     {"saves_s", saves.count()},
                     {"pays_after_s", pays_after ? Json{pays_after->count()} : Json{}}});
  return all;
}

}  // namespace collsim
