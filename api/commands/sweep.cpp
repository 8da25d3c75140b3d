#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include "api/common_options.hpp"
#include "api/sweeps/backlog.hpp"
#include "api/sweeps/model_version.hpp"
#include "api/sweeps/point_runner.hpp"
#include "configs/document/yaml_node.hpp"
#include "configs/sweeps/plan_reader.hpp"
#include "configs/values/numbers.hpp"
#include "reports/named_figures.hpp"
#include "reports/pages/page.hpp"
#include "reports/summary.hpp"
#include "sim/studies/plan/range_search.hpp"

namespace collsim {
namespace {

constexpr Flag results_flag{"--output", "OUT.sqlite", "Keep each result here, and resume from it",
                            "-o"};
constexpr Flag csv_flag{"--csv", "OUT.csv", "Write the points as a table"};
constexpr Flag chart_flag{"--chart", "OUT.svg", "Write the main chart, as for a slide"};
constexpr Flag x_flag{"--x", "KEY", "The swept key along the chart"};
constexpr Flag y_flag{"--y", "FIGURE", "The figure that the chart shows"};
constexpr Flag check_points_flag{"--check", "MODE",
                                 "Check each point's data: off, auto, full or sample"};
constexpr Flag max_points_flag{"--max-points", "N", "Lift the limit on points"};

constexpr Flag show_flag{"--show", "KEY,...", "Add these figures of a run to the table"};
constexpr Flag sort_flag{"--sort", "KEY", "Order the table by this figure, least first"};

Bindings bind_sweep(SweepRequest& request) {
  return with_effort({{results_flag, &request.output},
                      {csv_flag, &request.csv},
                      {report_flag, &request.report},
                      {chart_flag, &request.chart},
                      {x_flag, &request.x},
                      {y_flag, &request.y},
                      {show_flag, &request.show},
                      {sort_flag, &request.sort},
                      {check_points_flag, &request.check},
                      {max_points_flag, &request.max_points}},
                     request.effort);
}

PointRunner runner_for(const SweepRequest& request, const Reply& reply) {
  auto options = read_engine_options(request.effort, reply);
  const auto check = field_of(check_points_flag, request.check);
  options.check.mode = check ? read_check_mode(*check) : CheckMode::off;
  return {read_limits(request.effort), options, !check};
}

/// Refuses a sweep of which nothing can run, and says each warning once.
void report_check(const CheckedGrid& grid, const std::optional<Goal>& goal,
                  const Document& document, bool is_whole, Reply& reply) {
  const auto is_refused = [](const CheckedPoint& point) { return point.problem.has_value(); };
  if (std::ranges::all_of(grid.points, is_refused)) {
    if (!is_whole) return;
    const auto& [where, problem, hint] = *grid.points.front().problem;
    throw BadInput{where, problem, hint};
  }
  std::set<std::string> said;
  for (std::size_t point = 0; point < grid.points.size(); ++point) {
    for (Diagnostic warning : grid.points[point].warnings) {
      if (!said.insert(to_text(warning.where) + warning.hint).second) continue;
      const auto shares = [&](const CheckedPoint& other) {
        return std::ranges::count(other.warnings, warning.problem, &Diagnostic::problem) > 0;
      };
      if (!std::ranges::all_of(grid.points, shares))
        warning.problem =
            fmt::format("with {}, {}", settings_text(grid.report, point), warning.problem);
      reply.warn(warning);
    }
  }
  const YamlTree kinds = descendant(document.root(), "fleet.jobs");
  const auto is_pinned = [](const YamlTree& job) {
    return !job->find("step_time") &&
           (job->find("training") || job->find("steps") || job->find("collective"));
  };
  const auto changes_speed = [](const std::string& key) {
    return key.starts_with("cluster") && key != "cluster.nodes";
  };
  if (kinds && std::ranges::any_of(kinds->items, is_pinned) &&
      std::ranges::any_of(grid.report.keys, changes_speed))
    reply.warn({kinds->where,
                "a job without a 'step_time' takes its 'duration' on every design, however slow "
                "that is for it",
                "give the step for which its duration holds"});
  if (goal && goal->needs_training() && std::ranges::none_of(grid.points, &CheckedPoint::trains)) {
    throw BadInput{document.locate("plan"), "this plan counts tokens, and nothing is trained",
                   "add 'training:', or limit the time with 'p99_below'"};
  }
}

/// The page's scenario has its keys set already, but only `--set` holds a swept one at a value.
std::vector<std::string> sweep_words(bool plans, const std::vector<Override>& changes) {
  std::vector<std::string> words{plans ? "plan" : "sweep", "scenario.yaml"};
  for (const auto& [key, value] : changes) {
    words.insert(words.end(),
                 {"--set", key + '=' + (value->text.empty() ? to_yaml_line(value) : value->text)});
  }
  return words;
}

/// The main keys of the scenario, but for those that are swept.
std::string subject_of(const Document& document, const std::vector<std::string>& swept) {
  std::string subject;
  for (const std::string key :
       {"collective.op", "collective.size", "training.model", "training.model.preset",
        "training.parallelism", "campaign.tokens", "cluster.node", "cluster.network.type"}) {
    const YamlTree value = descendant(document.root(), key);
    const auto overlaps = [&](const std::string& other) {
      return (key + '.').starts_with(other + '.') || other.starts_with(key + '.');
    };
    if (!value || std::ranges::any_of(swept, overlaps) ||
        (value->text.empty() && key != "training.parallelism"))
      continue;
    subject += fmt::format("{}{} {}", subject.empty() ? "" : ", ", key.substr(key.rfind('.') + 1),
                           value->text.empty() ? to_yaml_line(value) : value->text);
  }
  return subject;
}

std::ptrdiff_t points_with(Figures::Status status, const SweepReport& report) {
  return std::ranges::count(report.designs, status, [](auto& one) { return one.figures.status; });
}

void report_outcome(const SweepReport& report, Reply& reply) {
  const auto points = std::ssize(report.designs);
  const auto done = points_with(Figures::Status::done, report);
  if (done < points && (done == 0 || !report.tries_failures)) {
    const Diagnostic missing{{},
                             fmt::format("{} of {} gave no result", with_commas(points - done),
                                         counted(points, "point")),
                             "each is listed with its reason"};
    done == 0 || points_with(Figures::Status::wrong_data, report) > 0 ? reply.fail(missing)
                                                                      : reply.warn(missing);
  }
  for (const SweepAxis& axis : report.plan ? axes_of(report) : std::vector<SweepAxis>{}) {
    if (axis.kind == SweepAxis::Kind::circumstance)
      reply.warn(
          {{},
           fmt::format("the plan takes the easiest {} too, though that is no part of a design",
                       axis.name),
           "plan for each of its values, with --set"});
  }
  if (report.plan && !report.plan->best) reply.fail({{}, "no design meets the plan"});

  const auto is_doubtful = [](const Design& design) { return !design.figures.warnings.empty(); };
  const auto first = std::ranges::find_if(report.designs, is_doubtful);
  if (first == report.designs.end()) return;
  reply.warn({{},
              fmt::format("{} had warnings, the first that {}",
                          counted(std::ranges::count_if(report.designs, is_doubtful), "point"),
                          first->figures.warnings.front()),
              "--json and --csv give each point's"});
}

void check_chart_flags(const SweepRequest& request, const Grid& grid) {
  if (request.chart && lower_case(request.chart->extension().string()) != ".svg") {
    field_of(chart_flag, request.chart)
        ->refuse("a chart is written as SVG, so its name must end in .svg",
                 "slides and browsers open SVG, and rsvg-convert turns it into PNG");
  }
  for (const auto& axis : {field_of(x_flag, request.x), field_of(y_flag, request.y)}) {
    if (axis && !request.chart) axis->refuse("this only shapes a chart", "add --chart OUT.svg");
  }
  if (!request.x) return;
  std::vector<std::string> keys;
  for (const Setting& setting : grid.settings(0)) keys.push_back(setting.change.key);
  if (!swept_key(*request.x, keys)) {
    field_of(x_flag, request.x)
        ->refuse(in_quotes(*request.x) + " is not swept",
                 suggestion(*request.x, Words{keys.begin(), keys.end()}));
  }
}

/// The figures are known only once the points have run, so an unknown one is no error.
TableLayout table_layout(const SweepRequest& request, const SweepReport& report, Reply& reply) {
  const std::vector<std::string> names = figure_names(report);
  const auto is_known = [&](const Flag& flag, std::string_view name) {
    if (std::ranges::count(names, name) > 0) return true;
    reply.warn({Location::whole(std::string{flag.name}), "no point has a figure " + in_quotes(name),
                suggestion(name, Words{names.begin(), names.end()})});
    return false;
  };
  TableLayout layout;
  for (const std::string_view name : request.show ? split_at(*request.show, ',') : Words{}) {
    if (is_known(show_flag, trimmed(name))) layout.shown.emplace_back(trimmed(name));
  }
  if (request.sort && is_known(sort_flag, *request.sort)) layout.sorted_by = *request.sort;
  if (request.y && is_known(y_flag, *request.y)) layout.charted = *request.y;
  if (request.x) layout.along = swept_key(*request.x, report.keys);
  if (layout.along && std::ranges::all_of(report.values, [&](const auto& own) {
        return own[*layout.along].text == report.values[0][*layout.along].text;
      }))
    reply.warn({Location::whole(std::string{x_flag.name}),
                "all points that ran have one value of this key",
                "use sweep, or give its range a 'step'"});
  return layout;
}

SweepAnswer sweep_answer(const SweepReport& report, const TableLayout& layout, const Reply& reply) {
  SweepAnswer answer{reply.answer(sweep_text(report, layout), sweep_json(report))};
  if (points_with(Figures::Status::refused, report) == std::ssize(report.designs))
    answer.status = Answer::Status::bad_input;
  if (report.plan) answer.best = report.plan->best;
  for (std::size_t number = 0; number < report.designs.size(); ++number) {
    const NamedFigures figures = figures_in(point_columns(report, number));
    auto& point = answer.points.emplace_back(
        SweepAnswer::Point{{}, {figures.begin(), figures.end()}, objection_to(report, number)});
    for (std::size_t key = 0; key < report.keys.size(); ++key)
      point.settings[report.keys[key]] = report.values[number][key].text;
  }
  return answer;
}

struct SweepFiles {
  std::optional<OutputFile> csv;
  std::optional<OutputFile> chart;
  std::optional<ReportFile> page;
  std::optional<ResultStore> store;
};

SweepFiles open_files(const Experiment& experiment, const Reply& reply, SweepRequest& request,
                      bool plans) {
  Outputs outputs{reply.inputs(), &experiment};
  const bool stores = outputs.open(results_flag, request.output).has_value();
  SweepFiles files{
      outputs.open(csv_flag, request.csv), outputs.open(chart_flag, request.chart),
      outputs.open_report(request.report, sweep_words(plans, experiment.contents().changes),
                          bind_sweep(request))};
  if (stores) {
    files.store = refusing_bad_paths(field_of(results_flag, request.output)->where(), [&] {
      return ResultStore{*request.output, std::string{model_version()}};
    });
  }
  return files;
}

/// The points that have ended, in the grid's order.
class TriedPoints {
 public:
  void add(std::span<const std::int64_t> numbers, const SweepReport& round) {
    keys_ = round.keys;
    for (std::size_t at = 0; at < numbers.size(); ++at) {
      if (round.designs[at].figures.reason != not_run)
        points_[numbers[at]] = {round.values[at], round.designs[at]};
    }
  }

  [[nodiscard]] SweepReport report() && {
    SweepReport report{.keys = keys_};
    for (auto& [number, point] : points_) {
      report.values.push_back(std::move(point.first));
      report.designs.push_back(std::move(point.second));
    }
    return report;
  }

 private:
  std::vector<std::string> keys_;
  std::map<std::int64_t, std::pair<std::vector<SweptValue>, Design>> points_;
};

void put_worst_first(SweepReport& report) {
  std::multimap<double, std::pair<std::vector<SweptValue>, Design>, std::greater<>> points;
  for (std::size_t at = 0; at < report.designs.size(); ++at) {
    const Figures& figures = report.designs[at].figures;
    points.emplace(figures.done() ? figures.pace() : HUGE_VAL,
                   std::pair{report.values[at], report.designs[at]});
  }
  for (std::size_t at = 0; auto& [pace, point] : points) {
    std::tie(report.values[at], report.designs[at]) = std::move(point);
    ++at;
  }
}

/// It names no winner, as that may be among the rest.
Stopped stopped_with(SweepReport report, std::int64_t points, const Reply& reply) {
  Stopped stop{fmt::format("interrupted, after {} of {}", with_commas(std::ssize(report.designs)),
                           counted(points, "point"))};
  if (report.designs.empty()) return stop;
  gather_run_figures(report);
  stop.so_far = std::make_shared<Answer>(reply.answer(points_text(report), sweep_json(report)));
  return stop;
}

SweepAnswer lead_sweep(const Experiment& experiment, SweepRequest request, bool plans,
                       WorkerPool& pool, Reply reply) {
  const Document& document = experiment.contents().document;
  if (!plans && document.root()->find("sweep") == nullptr) {
    throw BadInput{document.root()->where, "'sweep' is missing from the scenario",
                   "add, for example, 'sweep: {cluster.nodes: [2, 4, 8]}'"};
  }
  PointRunner runner = runner_for(request, reply);
  const auto goal = plans ? std::optional{read_goal(document)} : std::nullopt;
  const auto most = field_of(max_points_flag, request.max_points);
  const Grid grid{document, experiment.contents().changes,
                  most ? read_count(*most, 1 << 30) : default_most_points};
  check_chart_flags(request, grid);
  const auto least_trials = goal ? std::optional{goal->trials()} : std::nullopt;
  runner.limits.trials = std::max(runner.limits.trials, least_trials.value_or(usual_trials));
  runner.options.fidelity = study_fidelity(grid, runner);
  std::optional<SweepFiles> files;
  std::int64_t reused = 0;
  std::int64_t asked = 0;
  TriedPoints tried;
  const Meter whole = runner.options.meter;
  const auto check = [&](std::span<const std::int64_t> numbers) {
    return check_grid(grid, numbers, document, least_trials, runner);
  };
  const auto run = [&](std::span<const std::int64_t> numbers) {
    auto checked = check(numbers);
    report_check(checked, goal, document, std::ssize(numbers) == grid.size(), reply);
    if (!files) files = open_files(experiment, reply, request, plans);
    Backlog backlog{checked, files->store ? &*files->store : nullptr, reply};
    reused += backlog.reused();
    asked += std::ssize(numbers);
    runner.options.meter = whole.part(1.0 * std::ssize(numbers) / grid.size());
    try {
      backlog.work_off(runner, pool);
    } catch (const Interrupted&) {
      tried.add(numbers, checked.report);
      throw;
    }
    tried.add(numbers, checked.report);
    return std::move(checked.report.designs);
  };
  const auto ranges = goal ? grid.searched_ranges() : decltype(grid.searched_ranges()){};
  try {
    if (ranges.empty()) {
      std::vector<std::int64_t> all(grid.size());
      std::iota(all.begin(), all.end(), 0);
      run(all);
    } else {
      search_ranges(
          ranges, *goal, [&](auto numbers) { return check(numbers).report.designs; }, run);
    }
  } catch (const Interrupted&) {
    throw stopped_with(std::move(tried).report(), grid.size(), reply);
  }
  SweepReport report = std::move(tried).report();
  report.is_searched = !ranges.empty();
  if (reused > 0)
    reply.note(
        {{},
         fmt::format("{} of {} were done before", with_commas(reused), counted(asked, "point"))});
  report.subject = subject_of(document, report.keys);
  report.tries_failures = grid.tries_failures();
  if (report.tries_failures && !goal) put_worst_first(report);
  if (goal) report.plan = make_plan(report.designs, *goal);
  gather_run_figures(report);
  report_outcome(report, reply);
  const TableLayout layout = table_layout(request, report, reply);
  for (const std::string& verdict : sweep_verdicts(report)) reply.conclude(verdict);
  if (files->csv) reply.write(*files->csv, sweep_csv(report));
  if (files->chart) reply.write(*files->chart, sweep_svg(report, layout));
  if (files->page) reply.write(*files->page, sweep_page(report));
  return sweep_answer(report, layout, reply);
}

SweepAnswer sweep_alone(const Experiment& scenario, const SweepRequest& request, bool plans,
                        Monitor* monitor) {
  WorkerPool pool{nullptr};
  return with_public_errors(
      [&] { return lead_sweep(scenario, request, plans, pool, Reply{monitor}); });
}

/// Under a launcher, only rank 0 reads the scenario.
template <bool Plans>
Answer sweep_with_others(const Arguments& arguments, const SweepRequest& request,
                         Monitor* monitor) {
  const Reply reply{monitor};
  WorkerPool pool{arguments.connect == nullptr ? nullptr : arguments.connect()};
  if (pool.leads()) return lead_sweep(scenario_in(arguments), request, Plans, pool, reply);
  PointRunner runner = runner_for(request, reply);
  runner.limits.trials = std::numeric_limits<std::int64_t>::max();  // rank 0 has checked them
  serve_points(runner, pool);
  return {};
}

}  // namespace

SweepAnswer sweep(const Experiment& scenario, const SweepRequest& request, Monitor* monitor) {
  return sweep_alone(scenario, request, false, monitor);
}

SweepAnswer plan(const Experiment& scenario, const SweepRequest& request, Monitor* monitor) {
  return sweep_alone(scenario, request, true, monitor);
}

Command sweep_command() {
  return bound({.name = "sweep",
                .summary = "Run every combination under 'sweep:'",
                .example = "collsim sweep study-algorithms.yaml -o results.sqlite"},
               bind_sweep, sweep_with_others<false>);
}

Command plan_command() {
  return bound({.name = "plan",
                .summary = "Find the cheapest design under 'sweep:' that meets 'plan:'",
                .example = "collsim plan study-llama.yaml"},
               bind_sweep, sweep_with_others<true>);
}

}  // namespace collsim
