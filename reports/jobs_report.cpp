
#include <fmt/core.h>

#include <algorithm>

#include "reports/run_report.hpp"
#include "reports/summary.hpp"

namespace collsim {
namespace {

double slowdown_of(const JobResult& job) {
  return *job.alone == Seconds{} ? 1 : job.times.time / *job.alone;
}

Seconds recorded_step(const Job& job, const JobTimes& times, std::int64_t iterations) {
  return Seconds{times.time} / job.recorded_steps / iterations;
}

/// The labels that cost most, and the rest as one.
std::string label_lines(const Program& graph, const JobTimes& times) {
  constexpr std::size_t most_shown = 12;
  std::vector<std::pair<std::string, LabelTimes>> rows;
  rows.reserve(graph.labels.size());
  for (std::size_t label = 0; label < graph.labels.size(); ++label) {
    rows.emplace_back(graph.labels[label], times.by_label[label]);
  }
  const auto total = [](const auto& row) {
    return row.second.computing + row.second.exposed + row.second.waiting;
  };
  if (rows.size() > most_shown) std::ranges::stable_sort(rows, std::greater{}, total);
  for (; rows.size() > most_shown; rows.pop_back()) {
    auto& [name, rest] = rows[rows.size() - 2];
    const auto [computing, exposed, waiting] = rows.back().second;
    name = "the rest";
    rest = {rest.computing + computing, rest.exposed + exposed, rest.waiting + waiting};
  }
  const auto line = [](std::string_view name, std::string_view a, std::string_view b,
                       std::string_view c) {
    return summary_line(name, fmt::format("{:>12}{:>12}{:>12}", a, b, c));
  };
  const auto cell = [](Seconds time) { return time == Seconds{} ? "-" : to_text(time); };
  std::string lines = line("a GPU's time", "computing", "exposed", "waiting");
  for (const auto& [name, spent] : rows)
    lines += line(name, cell(spent.computing), cell(spent.exposed), cell(spent.waiting));
  if (times.idle > times.time * 1e-9) lines += line("idle", "-", "-", cell(times.idle));
  return lines;
}

Json job_json(const Job& job, const JobResult& result, std::int64_t iterations) {
  Json::Array labels;
  for (std::size_t label = 0; label < job.program->labels.size(); ++label) {
    const auto& [computing, exposed, waiting] = result.times.by_label[label];
    labels.emplace_back(Json::Object{{"name", job.program->labels[label]},
                                     {"computing_s", computing.count()},
                                     {"exposed_s", exposed.count()},
                                     {"waiting_s", waiting.count()}});
  }
  Json::Object members{{"name", job.name.empty() ? Json{} : Json{job.name}},
                       {"ranks", job.gpus.size()},
                       {"time_s", result.times.time.count()},
                       {"alone_s", result.alone ? Json{result.alone->count()} : Json{}},
                       {"slowdown", result.alone ? Json{slowdown_of(result)} : Json{}},
                       {"steps", std::move(labels)},
                       {"idle_s", result.times.idle.count()}};
  if (job.recorded_steps > 0)
    members.emplace_back("step_time_s", recorded_step(job, result.times, iterations).count());
  if (job.traced) members.emplace_back("chakra", traced_job_json(*job.traced));
  if (job.training)
    std::ranges::move(training_json(job, result.times, iterations), std::back_inserter(members));
  return members;
}

}  // namespace

std::string jobs_headline(const Workload& jobs) {
  const Job& first = jobs.jobs.front();
  const std::string gpus = counted(std::ssize(jobs.gpus()), "GPU");
  if (!first.name.empty())
    return fmt::format("{} on {}", counted(std::ssize(jobs.jobs), "job"), gpus);
  if (!first.training) return "Steps on " + gpus;
  return fmt::format("A training step of {} on {} ({})", model_name(*first.training), gpus,
                     layout_text(first.training->layout));
}

std::string jobs_text(const Workload& jobs, const RunResult& result) {
  std::string text;
  for (std::uint32_t index = 0; index < jobs.jobs.size(); ++index) {
    const Job& job = jobs.jobs[index];
    const JobResult& own = result.jobs[index];
    text += "\n";
    if (!job.name.empty()) {
      text += fmt::format("{}, on {}: {}", job.name, counted(std::ssize(job.gpus), "GPU"),
                          to_text(own.times.time));
      if (own.alone)
        text += fmt::format(", {:.2f} times its {} alone", slowdown_of(own), to_text(*own.alone));
      text += "\n";
    }
    if (job.training) text += training_text(job, own.times, jobs.iterations) + "\n";
    if (job.recorded_steps > 0)
      text += summary_line("a mean step", to_text(recorded_step(job, own.times, jobs.iterations)));
    if (job.traced) text += traced_job_text(*job.traced) + "\n";
    text += label_lines(*job.program, own.times) + collectives_text(result, index);
  }
  return text;
}

Json::Object jobs_json(const Workload& jobs, const RunResult& result) {
  Json::Array all;
  for (std::size_t index = 0; index < jobs.jobs.size(); ++index) {
    all.push_back(job_json(jobs.jobs[index], result.jobs[index], jobs.iterations));
  }
  Json::Object members;
  if (const Job& only = jobs.jobs.front(); jobs.jobs.size() == 1 && only.training) {
    members = training_json(only, result.jobs.front().times, jobs.iterations);
  } else if (jobs.jobs.size() == 1 && only.recorded_steps > 0) {
    members = {
        {"step_time_s", recorded_step(only, result.jobs.front().times, jobs.iterations).count()}};
  }
  members.emplace_back("jobs", std::move(all));
  return members;
}

}  // namespace collsim
