#include <fmt/core.h>

#include <limits>

#include "api/commands/bench_rows.hpp"
#include "api/commands/logged_benches.hpp"
#include "api/common_options.hpp"
#include "configs/document/document.hpp"
#include "configs/values/numbers.hpp"
#include "reports/bench_report.hpp"
#include "reports/hosts_report.hpp"
#include "reports/pages/page.hpp"

namespace collsim {
namespace {

constexpr Flag against_flag{"--against", "LOG",
                            "Set nccl-tests' log, or a folder, beside the prediction"};
constexpr Operand more_logs_operand{"LOG", "More logs, after --against", Operand::Count::any};
constexpr Flag fail_if_slow_flag{"--fail-if-slow", "", "Exit with 1 if the log's cluster is slow"};
constexpr Flag gpus_per_thread_flag{"--ngpus", "N", "GPUs that one thread drives", "-g"};
constexpr Flag graph_flag{"--cudagraph", "N", "Launch from a CUDA graph, if above 0", "-G"};
constexpr Flag check_rows_flag{"--check", "MODE",
                               "Check the data: auto, full, sample (or 1) or off (or 0)", "-c"};

/// To nccl-tests it is a count of checked iterations, which would all be alike here.
CheckMode read_bench_check(const Field& field) {
  if (!all_digits(field.text())) return read_check_mode(field);
  return read_float(field) > 0 ? CheckMode::sample : CheckMode::off;
}

/// The rest of nccl-tests' flags, so that its command lines can be pasted.
std::vector<Flag> idle_flags() {
  constexpr std::string_view help = "Taken from nccl-tests, and has no effect";
  constexpr auto count = Flag::Kind::count;
  return {{"--parallel_init", "N", help, "-p", count},
          {"--average", "N", help, "-a", count},
          {"--report_cputime", "N", help, "-C", count},
          {"--local_register", "N", help, "-R", count},
          {"--null_stream", "N", help, "-y", count},
          {"--timeout", "N", help, "-T", count},
          {"--run_cycles", "N", help, "-N", count},
          {"--report_timestamps", "N", help, "-S", count},
          {"--cta_policy", "N", help, "-x", count},
          {"--device_implementation", "N", help, "-D", count},
          {"--device_cta_count", "N", help, "-V", count},
          {"--memory", "N", help, "-M", count},
          {"--unalign", "N", help, "-u", count},
          {"--output_file", "FILE", "Has no effect; --json prints JSON", "-J", Flag::Kind::text}};
}

Bindings bind_bench(BenchRequest& request) {
  Bindings own = bind_rows(request);
  own.insert(own.begin(), {collective_flag, &request.collective});
  own.insert(own.end(), {{gpus_per_thread_flag, &request.ngpus},
                         {graph_flag, &request.cudagraph},
                         {check_rows_flag, &request.check},
                         {against_flag, &request.against},
                         {fail_if_slow_flag, &request.fail_if_slow},
                         {table_flag, &request.table},
                         {report_flag, &request.report}});
  return with_effort(std::move(own), request.effort);
}

std::vector<Bench> benches_from_log(const BenchSource& own, BenchRequest request, Reply& reply) {
  for (const Binding& row : bind_rows(request)) {
    if (const auto field = field_of(row.flag, row.written())) {
      field->refuse(fmt::format("{} cannot go with --against", row.flag.name),
                    "the log gives the rows");
    }
  }
  Paths logs{*request.against};
  logs.insert(logs.end(), request.more_logs.begin(), request.more_logs.end());
  std::vector<Bench> benches;
  for (auto& replay : benches_of_logs(logs, chosen_tables(request.collective, request.table), own,
                                      read_limits(request.effort), reply)) {
    benches.push_back(std::move(replay.bench));
  }
  return benches;
}

BenchHeading read_own_bench(const BenchRequest& request, Bench& bench) {
  if (const auto field = field_of(table_flag, request.table))
    field->refuse("--table needs a log", "give one with --against");
  if (!request.more_logs.empty())
    throw BadInput{
        {}, "unexpected " + in_quotes(request.more_logs.front().string()), "logs follow --against"};
  if (request.fail_if_slow)
    throw BadInput{{}, "--fail-if-slow needs a log", "give one with --against"};
  if (const auto op = chosen_collective(request.collective))
    change_collective(bench.scenario.workload, [&](Collective& one) { one.op = *op; });
  return read_rows(request, bench);
}

void report_findings(const BenchResult& result, Reply& reply) {
  for (const auto& warning : result.warnings) reply.warn({{}, warning});
  for (const BenchRow& row : result.rows) {
    if (row.check.status != CheckResult::Status::fail) continue;
    reply.fail({{},
                fmt::format("the data check failed at {} bytes: {}", row.asked.size.count,
                            row.check.failure)});
  }
}

void apply_launch_flags(BenchSource& own, const BenchRequest& request, const InputLimits& limits) {
  if (const auto field = field_of(gpus_per_thread_flag, request.ngpus)) {
    read_count(*field, std::numeric_limits<int>::max());
    set_library_key(own, "gpus_per_thread", field->tree(), limits);
  }
  if (const auto field = field_of(graph_flag, request.cudagraph)) {
    set_library_key(own, "graphs",
                    scalar_tree(read_float(*field) > 0 ? "true" : "false", field->where()), limits);
  }
}

void fail_unless_healthy(std::span<const Bench> benches, bool has_suspects, bool is_slow,
                         Reply& reply) {
  for (const Bench& bench : benches) {
    if (!bench.other_gpu.empty())
      reply.fail({{}, "the log is of other hardware than the scenario"});
    if (bench.has_wrong_values) reply.fail({{}, "the run got wrong values"});
  }
  if (has_suspects) reply.fail({{}, "some hosts are slower than their peers"});
  if (is_slow) reply.fail({{}, "the cluster is slower than its hardware should be"});
}

BenchAnswer bench_scenario(const Experiment& experiment, BenchRequest request, Reply reply) {
  auto options = read_engine_options(request.effort, reply);
  if (const auto field = field_of(check_rows_flag, request.check))
    options.check.mode = read_bench_check(*field);
  ParseContext context{read_limits(request.effort)};
  const auto page = Outputs{reply.inputs(), &experiment}.open_report(
      request.report, {"bench", "scenario.yaml"}, bind_bench(request));
  auto own = read_bench(experiment.contents().document, context);
  apply_launch_flags(own, request, context.limits);
  reply.take_warnings(context);

  std::vector<Bench> benches =
      request.against ? benches_from_log(own, request, reply) : std::vector{own.bench};
  const BenchHeading heading =
      request.against ? BenchHeading{} : read_own_bench(request, benches[0]);
  const auto results = locating_errors(own.document, [&] { return run_benches(benches, options); });

  std::string text;
  std::vector<BenchAnswer::Row> rows;
  bool is_slow = false;
  for (std::size_t table = 0; table < benches.size(); ++table) {
    const BenchResult& result = results[table];
    report_findings(result, reply);
    text += table > 0 ? "\n" : "";
    text += request.against ? comparison_text(benches[table], result)
                            : bench_text(benches[table], result, heading);
    for (const BenchRow& row : result.rows)
      rows.push_back(
          {row.asked.size.count, row.time, row.busbw.bytes_per_second, row.asked.measured});
    is_slow = is_slow || (!result.slow_sizes.empty() && benches[table].other_gpu.empty());
  }
  std::vector<std::string> verdicts = bench_verdicts(benches, results);
  Json::Object members = bench_json(benches, results);
  std::vector<std::string> suspects;
  if (const std::vector<JudgedHost> hosts = judge_hosts(benches); !hosts.empty()) {
    // Of so many tables, the worst stands for all.
    verdicts = {hosts_verdict(hosts), verdicts.front()};
    text = fmt::format("{}\n{}\n\n{}", verdicts[0], verdicts[1], hosts_text(hosts));
    members.emplace_back("hosts", hosts_json(hosts));
    for (const JudgedHost& host : hosts) {
      if (host.is_suspect) suspects.push_back(host.name);
    }
  }
  if (request.fail_if_slow) fail_unless_healthy(benches, !suspects.empty(), is_slow, reply);
  for (const std::string& verdict : verdicts) reply.conclude(verdict);
  if (page) reply.write(*page, bench_page(benches, results));
  return {reply.answer(std::move(text), std::move(members)), std::move(rows), is_slow,
          std::move(suspects)};
}

}  // namespace

BenchAnswer bench(const Experiment& scenario, const BenchRequest& request, Monitor* monitor) {
  return with_public_errors([&] { return bench_scenario(scenario, request, Reply{monitor}); });
}

Command bench_command() {
  Command command = bound(
      {.name = "bench",
       .summary = "Print the table that nccl-tests would on this cluster",
       .example = "collsim bench pod.yaml -b 8 -e 8G -f 2",
       .operands = {scenario_operand, more_logs_operand}},
      bind_bench, [](const Arguments& arguments, BenchRequest request, Monitor* monitor) {
        request.more_logs = {arguments.operands.begin() + 1, arguments.operands.end()};
        Reply reply{monitor};
        for (const Flag& idle : idle_flags()) {
          if (is_given(idle, arguments))
            reply.note({{}, fmt::format("{} has no effect on the prediction", idle.short_name)});
        }
        return bench_scenario(scenario_in(arguments), request, std::move(reply));
      });
  for (const Flag& idle : idle_flags()) command.flags.push_back(idle);
  return command;
}

}  // namespace collsim
