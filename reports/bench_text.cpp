#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "reports/bench_report.hpp"
#include "reports/summary.hpp"
#include "sim/libraries/nccl/settings.hpp"

namespace collsim {
namespace {

/// Right-aligned in `width`, with as many of two decimals as fit.
std::string fitted_number(double value, std::size_t width) {
  std::string text;
  for (int decimals = 2; decimals >= 0; --decimals) {
    text = fmt::format("{:{}.{}f}", value, width, decimals);
    if (text.size() == width) break;
  }
  return text;
}

std::string device_lines(const Bench& bench) {
  const Cluster& cluster = *bench.scenario.cluster;
  std::string text = "# Using devices\n";
  for (Rank rank = 0; rank < bench.collective().rank_count(); ++rank) {
    const VertexId gpu = bench.collective().ranks[rank];
    const Node& node = cluster.node(gpu);
    auto host = node.name;
    std::ranges::replace_if(host, [](unsigned char letter) { return letter <= ' '; }, '_');
    text += fmt::format("#  Rank {:2} Group  0 Pid      0 on {:>10} device {:2} [0000:00:00] {}\n",
                        rank, host, std::ranges::find(node.gpus, gpu) - node.gpus.begin(),
                        cluster.gpu_model.empty() ? "GPU" : cluster.gpu_model);
  }
  return text;
}

std::string_view wrong_cell(const CheckResult& check) {
  if (check.status == CheckResult::Status::off) return "N/A";
  return check.status == CheckResult::Status::pass ? "0" : "1";
}

std::string table_line(Operation op, const BenchRow& row) {
  const auto half =
      fmt::format("  {}  {}  {}  {:>6}", fitted_number(row.time.count() * 1e6, 7),
                  fitted_number(row.algbw.bytes_per_second / 1e9, 6),
                  fitted_number(row.busbw.bytes_per_second / 1e9, 6), wrong_cell(row.check));
  const BenchCase& asked = row.asked;
  return fmt::format("{:12}  {:12}  {:>8}  {:>6}  {:6}{}{}\n", asked.size.count, row.count,
                     nccl_tests::types.at(std::size_t(asked.type)),
                     reduces(op) ? nccl_tests::reductions.at(std::size_t(asked.reduction)) : "none",
                     has_root(op) ? std::int64_t{asked.root} : -1, half, half);
}

/// A line for each run of rising sizes with one method; each line once, as types repeat them.
std::string method_lines(const std::vector<BenchRow>& rows) {
  std::string text;
  std::set<std::string> said;
  for (auto first = rows.begin(); first != rows.end();) {
    auto last = std::adjacent_find(first, rows.end(), [](const auto& row, const auto& next) {
      return method_of(row) != method_of(next) || next.asked.size < row.asked.size ||
             next.asked.type != row.asked.type || next.asked.reduction != row.asked.reduction;
    });
    if (last == rows.end()) --last;
    const auto sizes =
        to_text(first->asked.size) +
        (first->asked.size == last->asked.size ? "" : " to " + to_text(last->asked.size));
    const auto line = fmt::format("# {}: {}\n", method_of(*first), sizes);
    if (said.insert(line).second) text += line;
    first = last + 1;
  }
  return text;
}

Json::Object bench_row_json(const Collective& collective, const BenchRow& row) {
  static constexpr std::array statuses{"pass", "fail", "off"};
  const BenchCase& asked = row.asked;
  Json::Object members{
      {"size_bytes", asked.size.count},
      {"count", row.count},
      {"dtype", name_of(asked.type)},
      {"reduction", reduces(collective.op) ? Json{name_of(asked.reduction)} : Json{}},
      {"root", has_root(collective.op) ? Json{asked.root} : Json{}},
      {"time_s", row.time.count()},
      {"range_s", Json::Array{row.time.count() * row.range.low, row.time.count() * row.range.high}},
      {"algbw_bytes_per_s", row.algbw.bytes_per_second},
      {"busbw_bytes_per_s", row.busbw.bytes_per_second},
      {"algorithm", name_of(row.algorithm)},
      {"protocol", row.protocol ? Json{name_of(*row.protocol)} : Json{}},
      {"channels", row.protocol ? Json{row.channels} : Json{}},
      {"check", statuses.at(std::size_t(row.check.status))}};
  if (asked.measured) members.emplace_back("measured_s", asked.measured->count());
  return members;
}

Json comparison_json(const Bench& bench, const BenchResult& result) {
  Json::Array bands;
  for (const BandComparison& compared : result.bands) {
    bands.emplace_back(Json::Object{{"band", compared.band.name},
                                    {"rows", compared.rows},
                                    {"ratio", compared.ratio},
                                    {"falls_short", compared.falls_short}});
  }
  static constexpr std::array statuses{"healthy", "faster", "slow", "other_hardware",
                                       "wrong_values"};
  Json::Array slow_sizes;
  for (const Bytes size : result.slow_sizes) slow_sizes.emplace_back(size.count);
  return Json::Object{{"log", bench.log},
                      {"op", name_of(bench.collective().op)},
                      {"ranks", bench.collective().rank_count()},
                      {"nodes", bench.scenario.cluster->nodes.size()},
                      {"bands", std::move(bands)},
                      {"status", statuses.at(std::size_t(result.status))},
                      {"slow_sizes_bytes", std::move(slow_sizes)},
                      {"verdict", comparison_verdict(bench, result)}};
}

}  // namespace

std::string method_of(const BenchRow& row) {
  const std::string algorithm{name_of(row.algorithm)};
  return row.protocol ? fmt::format("{} {}", algorithm, name_of(*row.protocol)) : algorithm;
}

std::string bench_in_brief(const Bench& bench) {
  std::set<std::uint32_t> nodes;
  for (const VertexId gpu : bench.collective().ranks) {
    nodes.insert(bench.scenario.cluster->node_of[gpu]);
  }
  return fmt::format("{} on {} in {}", name_of(bench.collective().op),
                     counted(bench.collective().rank_count(), "GPU"),
                     counted(std::ssize(nodes), "node"));
}

std::string bench_text(const Bench& bench, const BenchResult& result, const BenchHeading& heading) {
  const Operation op = bench.collective().op;
  const auto program = nccl_tests::programs.at(std::size_t(op));
  std::string table;
  double busbw = 0;
  std::int64_t checked = 0;
  std::int64_t failed = 0;
  bool sampled = false;
  for (const BenchRow& row : result.rows) {
    table += table_line(op, row);
    busbw += row.busbw.bytes_per_second / 1e9 / result.rows.size();
    checked += row.check.status == CheckResult::Status::off ? 0 : 1;
    failed += row.check.status == CheckResult::Status::fail ? 1 : 0;
    sampled = sampled || row.check.elements < row.check.total_elements;
  }

  auto text = fmt::format(
      "# Predicted by collsim {}, library {}: {}\n# {}\n# Collective test starting: {}\n"
      "# nThread 1 nGpus {} minBytes {} maxBytes {} step: {} warmup iters: {} iters: {} "
      "agg iters: {} validation: {} graph: {}\n{}#\n",
      version(), library_name(bench.scenario), cluster_in_brief(*bench.scenario.cluster),
      prediction_verdict(result), program,
      bench.scenario.nccl ? bench.scenario.nccl->gpus_per_thread : 1, heading.first.count,
      heading.last.count, heading.step, heading.warmup, bench.iterations,
      bench.launching.aggregated, checked > 0 ? 1 : 0,
      bench.scenario.nccl && bench.scenario.nccl->graphs ? 1 : 0,
      bench.launching.blocking ? "# Blocking Enabled\n" : "");
  text += device_lines(bench);
  text += fmt::format("#\n#{:>74}{:>31}\n", "out-of-place", "in-place");
  text += fmt::format("#       size         count      type   redop    root{0}{0}\n",
                      "     time   algbw   busbw  #wrong");
  text += fmt::format("#        (B)    (elements)                          {0}        {0}\n",
                      "     (us)  (GB/s)  (GB/s)");
  text += table;
  text += fmt::format("# Out of bounds values : {} {}\n# Avg bus bandwidth    : {:g}\n#\n", failed,
                      failed > 0 ? "FAILED" : "OK", busbw);
  text += method_lines(result.rows);
  text += fmt::format("# Data checked in {} of {}{}\n", checked,
                      counted(std::ssize(result.rows), "row"),
                      sampled ? ", on a sample of the elements" : "");
  return text + fmt::format("#\n# Collective test concluded: {}\n", program);
}

Json::Object bench_json(std::span<const Bench> benches, std::span<const BenchResult> results) {
  Json::Array rows;
  Json::Array tables;
  for (std::size_t table = 0; table < benches.size(); ++table) {
    const Bench& bench = benches[table];
    for (const BenchRow& row : results[table].rows) {
      auto members = bench_row_json(bench.collective(), row);
      if (!bench.log.empty()) members.emplace_back("table", table);
      rows.emplace_back(std::move(members));
    }
    if (!bench.log.empty()) tables.push_back(comparison_json(bench, results[table]));
  }
  const Bench& first = benches.front();
  Json::Object members{{"op", name_of(first.collective().op)},
                       {"ranks", first.collective().rank_count()},
                       {"library", library_name(first.scenario)},
                       {"iterations", first.iterations},
                       {"rows", std::move(rows)}};
  if (!tables.empty()) members.emplace_back("tables", std::move(tables));
  return members;
}

}  // namespace collsim
