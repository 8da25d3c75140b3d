#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

#include "cli/common_flags.hpp"
#include "cli/outputs.hpp"
#include "cli/report_flag.hpp"
#include "cli/sweeps/backlog.hpp"
#include "cli/sweeps/model_version.hpp"
#include "configs/sweeps/goal_reader.hpp"
#include "configs/values/numbers.hpp"
#include "reports/pages/sweep_pages.hpp"
#include "reports/summary.hpp"

namespace collsim {
namespace {

constexpr Flag results_flag{"--output", "OUT.sqlite", "Keep each result here, and resume from it",
                            false, "-o"};
constexpr Flag csv_flag{"--csv", "OUT.csv", "Write the points as a table"};
constexpr Flag check_points_flag{"--check", "MODE",
                                 "Check each point's data: off, auto, full or sample"};
constexpr Flag max_points_flag{"--max-points", "N", "Lift the limit on points"};

RunOptions read_sweep_options(const Arguments& arguments, const Console& console) {
  auto options = read_engine_options(arguments, console);
  options.check.mode = CheckMode::off;
  if (const auto field = arguments.find(check_points_flag)) {
    options.check.mode = read_check_mode(*field);
  }
  return options;
}

Grid read_grid(const Arguments& arguments, const Document& document) {
  std::vector<Override> pins;
  for (const auto& change : arguments.all(set_flag)) pins.push_back(Override::parse(change));
  const auto most = arguments.find(max_points_flag);
  return {document, pins, most ? read_count(*most, 1 << 30) : default_most_points};
}

/// Refuses a sweep of which nothing can run, and says each warning once.
void report_check(const CheckedGrid& grid, const Console& console) {
  const auto is_refused = [](const CheckedPoint& point) { return point.problem.has_value(); };
  if (std::ranges::all_of(grid.points, is_refused)) {
    const auto& [where, problem, hint] = *grid.points.front().problem;
    throw BadInput{where, problem, hint};
  }
  std::set<std::string> said;
  for (const auto& point : grid.points) {
    for (const auto& warning : point.warnings) {
      if (said.insert(to_text(warning.where) + warning.hint).second) {
        console.report(warning, "warning");
      }
    }
  }
}

void report_run_warnings(const SweepReport& report, const Console& console) {
  const auto is_doubtful = [](const Design& design) { return !design.figures.warnings.empty(); };
  const auto first = std::ranges::find_if(report.designs, is_doubtful);
  if (first == report.designs.end()) return;
  console.report({{},
                  fmt::format("{} had warnings, the first that {}",
                              counted(std::ranges::count_if(report.designs, is_doubtful), "point"),
                              first->figures.warnings.front()),
                  "--json and --csv give each point's"},
                 "warning");
}

std::vector<std::filesystem::path> files_read(const Grid& grid, const CheckedGrid& checked) {
  std::set<std::filesystem::path> files{grid.files().begin(), grid.files().end()};
  for (const auto& point : checked.points) files.insert(point.files.begin(), point.files.end());
  return {files.begin(), files.end()};
}

std::optional<ResultStore> open_store(const Arguments& arguments) {
  const auto field = arguments.find(results_flag);
  if (!field) return std::nullopt;
  const std::filesystem::path path = field->tree()->text;
  return refusing_bad_paths(field->where(),
                            [&] { return ResultStore{path, std::string{model_version()}}; });
}

ExitStatus sweep_status(const SweepReport& report, const Console& console) {
  const auto count = [&](Figures::Status status) {
    return std::ranges::count(report.designs, status, [](auto& one) { return one.figures.status; });
  };
  const auto points = std::ssize(report.designs);
  const auto done = count(Figures::Status::done);
  const bool failed = done == 0 || count(Figures::Status::wrong_data) > 0;
  if (done < points) {
    console.report({{},
                    fmt::format("{} of {} gave no result", with_commas(points - done),
                                counted(points, "point")),
                    "each is listed with its reason"},
                   failed ? "error" : "warning");
  }
  if (count(Figures::Status::refused) == points) return ExitStatus::bad_input;
  if (report.plan && !report.plan->best) {
    console.report({{}, "no design meets the plan"}, "error");
    return ExitStatus::failed;
  }
  return failed ? ExitStatus::failed : ExitStatus::done;
}

ExitStatus lead_sweep(const Arguments& arguments, const Console& console, bool plans,
                      PointRunner& runner, WorkerPool& pool) {
  const auto document = load_document(arguments);
  if (!plans && document.root()->find("sweep") == nullptr) {
    throw BadInput{document.root()->where, "'sweep' is missing from the scenario",
                   "add, for example, 'sweep: {cluster.nodes: [2, 4, 8]}'"};
  }
  const auto goal = plans ? std::optional{read_goal(document)} : std::nullopt;
  const auto grid = read_grid(arguments, document);
  const auto least_trials = goal ? std::optional{goal->trials()} : std::nullopt;
  runner.limits.trials = std::max(runner.limits.trials, least_trials.value_or(usual_trials));
  auto checked = check_grid(grid, document, least_trials, runner);
  report_check(checked, console);
  if (goal && goal->needs_training() &&
      std::ranges::none_of(checked.points, &CheckedPoint::trains)) {
    throw BadInput{document.locate("plan"), "this plan counts tokens, and nothing is trained",
                   "add 'training:', or limit the time with 'p99_below'"};
  }

  auto store = open_store(arguments);
  auto inputs = files_read(grid, checked);
  if (store) inputs.emplace_back(arguments.all(results_flag).back());
  const auto csv = open_output(arguments, csv_flag, document, inputs);
  const auto page = open_report(plans ? "plan" : "sweep", arguments, document, inputs);
  Backlog backlog{checked, store ? &*store : nullptr};
  if (backlog.reused() > 0) {
    console.report({{},
                    fmt::format("{} of {} were done before", with_commas(backlog.reused()),
                                counted(grid.size(), "point"))},
                   "note");
  }
  backlog.work_off(runner, pool);

  report_run_warnings(checked.report, console);
  SweepReport& report = checked.report;
  if (goal) report.plan = make_plan(report.designs, *goal);
  if (csv) csv->write(sweep_csv(report));
  if (page) page->write(sweep_page(report));
  console.print(arguments.has(json_flag) ? json_document(sweep_json(report)) : sweep_text(report));
  return sweep_status(report, console);
}

template <bool Plans>
ExitStatus sweep_file(const Arguments& arguments, const Console& console) {
  PointRunner runner{read_limits(arguments), read_sweep_options(arguments, console)};
  WorkerPool pool;
  if (pool.leads()) return lead_sweep(arguments, console, Plans, runner, pool);
  runner.limits.trials = std::numeric_limits<std::int64_t>::max();  // rank 0 has checked them
  serve_points(runner, pool);
  return ExitStatus::done;
}

std::vector<Flag> sweep_flags() {
  return {json_flag,      set_flag,          results_flag,   csv_flag,        report_flag,
          threads_flag,   check_points_flag, exact_flag,     max_points_flag, max_gpus_flag,
          max_links_flag, max_messages_flag, max_trials_flag};
}

}  // namespace

Command sweep_command() {
  return {.name = "sweep",
          .summary = "Run every combination under 'sweep:'",
          .example = "collsim sweep study-algorithms.yaml -o results.sqlite",
          .flags = sweep_flags(),
          .run = sweep_file<false>};
}

Command plan_command() {
  return {.name = "plan",
          .summary = "Find the cheapest design under 'sweep:' that meets 'plan:'",
          .example = "collsim plan study-llama.yaml",
          .flags = sweep_flags(),
          .run = sweep_file<true>};
}

}  // namespace collsim
