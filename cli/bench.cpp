#include <fmt/core.h>

#include <limits>

#include "cli/bench_rows.hpp"
#include "cli/common_flags.hpp"
#include "cli/log_flags.hpp"
#include "cli/report_flag.hpp"
#include "configs/document/locating_errors.hpp"
#include "configs/values/numbers.hpp"
#include "reports/pages/bench_pages.hpp"

namespace collsim {
namespace {

constexpr Flag against_flag{"--against", "LOG", "Set a log of nccl-tests beside the prediction"};
constexpr Flag fail_if_slow_flag{"--fail-if-slow", "", "Exit with 1 if the log's cluster is slow"};
constexpr Flag gpus_per_thread_flag{"--ngpus", "N", "GPUs that one thread drives", false, "-g"};
constexpr Flag check_rows_flag{
    "--check", "MODE", "Check the data: auto, full, sample (or 1) or off (or 0)", false, "-c"};

/// To nccl-tests it is a count of checked iterations, which would all be alike here.
CheckMode read_bench_check(const Field& field) {
  if (!all_digits(field.text())) return read_check_mode(field);
  return read_float(field) > 0 ? CheckMode::sample : CheckMode::off;
}

std::vector<Bench> benches_from_log(const BenchSource& own, const Arguments& arguments,
                                    const Console& console) {
  for (const auto& flag : row_flags()) {
    if (const auto field = arguments.find(flag)) {
      field->refuse(fmt::format("{} cannot go with --against", flag.name),
                    "the log gives the rows");
    }
  }
  std::vector<Bench> benches;
  for (auto& replay : replay_logs(arguments.all(against_flag), own, arguments, console)) {
    benches.push_back(std::move(replay.bench));
  }
  return benches;
}

ExitStatus report_findings(const std::vector<BenchResult>& results, const Console& console) {
  auto status = ExitStatus::done;
  for (const BenchResult& result : results) {
    for (const auto& warning : result.warnings) console.report({{}, warning}, "warning");
    for (const BenchRow& row : result.rows) {
      if (row.check.status != CheckResult::Status::fail) continue;
      console.report({{},
                      fmt::format("the data check failed at {} bytes: {}", row.asked.size.count,
                                  row.check.failure)},
                     "error");
      status = ExitStatus::failed;
    }
  }
  return status;
}

ExitStatus bench_file(const Arguments& arguments, const Console& console) {
  auto options = read_engine_options(arguments, console);
  if (const auto field = arguments.find(check_rows_flag)) {
    options.check.mode = read_bench_check(*field);
  }
  ParseContext context{read_limits(arguments)};
  const auto document = load_document(arguments);
  const auto logs = arguments.all(against_flag);
  const auto page = open_report("bench", arguments, document, {logs.begin(), logs.end()});
  auto own = read_bench(document, context);
  if (const auto field = arguments.find(gpus_per_thread_flag)) {
    read_count(*field, std::numeric_limits<int>::max());
    set_gpus_per_thread(own, field->tree(), context.limits);
  }
  report_warnings(context, console);

  std::vector<Bench> benches;
  std::optional<BenchHeading> heading;
  if (arguments.has(against_flag)) {
    benches = benches_from_log(own, arguments, console);
  } else {
    if (const auto field = arguments.find(table_flag)) {
      field->refuse("--table needs a log", "give one with --against");
    }
    if (arguments.has(fail_if_slow_flag))
      throw BadInput{{}, "--fail-if-slow needs a log", "give one with --against"};
    if (const auto op = chosen_collective(arguments)) {
      change_collective(own.bench.scenario.workload, [&](Collective& one) { one.op = *op; });
    }
    heading = read_rows(arguments, benches.emplace_back(own.bench));
  }

  const auto results = locating_errors(own.document, [&] { return run_benches(benches, options); });
  if (arguments.has(json_flag)) {
    console.print(json_document(bench_json(benches, results)));
  } else if (heading) {
    console.print(bench_text(benches.front(), results.front(), *heading));
  } else {
    for (std::size_t table = 0; table < benches.size(); ++table) {
      console.print((table > 0 ? "\n" : "") + comparison_text(benches[table], results[table]));
    }
  }
  if (page) page->write(bench_page(benches, results));
  const ExitStatus status = report_findings(results, console);
  const auto is_slow = [](const BenchResult& result) {
    return std::ranges::any_of(result.bands, &BandComparison::falls_short);
  };
  if (!arguments.has(fail_if_slow_flag) || std::ranges::none_of(results, is_slow)) return status;
  console.report({{}, "the cluster is slower than its hardware should be"}, "error");
  return ExitStatus::failed;
}

}  // namespace

Command bench_command() {
  auto flags = row_flags();
  flags.insert(flags.begin(), collective_flag);
  flags.insert(flags.end(), {gpus_per_thread_flag, check_rows_flag, against_flag, fail_if_slow_flag,
                             table_flag, json_flag, report_flag, set_flag, threads_flag, exact_flag,
                             max_gpus_flag, max_links_flag, max_messages_flag, max_trials_flag});
  return {.name = "bench",
          .summary = "Print the table that nccl-tests would on this cluster",
          .example = "collsim bench pod.yaml -b 8 -e 8G -f 2",
          .flags = std::move(flags),
          .run = bench_file};
}

}  // namespace collsim
