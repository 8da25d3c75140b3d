#include "reports/pages/page.hpp"

#include <algorithm>
#include <filesystem>

#include "reports/bench_report.hpp"
#include "reports/calibration_report.hpp"
#include "reports/hosts_report.hpp"

namespace collsim {
namespace {

std::string log_name(const Bench& bench) {
  return std::filesystem::path{bench.log}.filename().string();
}

/// What a chart of one table must say of itself, away from the page.
Json caveats_of(const Bench& bench, const BenchResult& result) {
  Json::Array all(result.warnings.begin(), result.warnings.end());
  if (bench.has_wrong_values) all.emplace_back("This run got wrong values.");
  if (!bench.other_gpu.empty())
    all.emplace_back("It was measured on other hardware: " + bench.other_gpu + '.');
  for (const std::string& variable : bench.unmodelled)
    all.emplace_back("The prediction leaves out its " + variable + '.');
  return all;
}

Json::Object bench_page_data(std::span<const Bench> benches, std::span<const BenchResult> results) {
  Json::Array names;
  Json::Array caveats;
  for (std::size_t table = 0; table < benches.size(); ++table) {
    const Bench& bench = benches[table];
    caveats.push_back(caveats_of(bench, results[table]));
    names.emplace_back((bench.log.empty() ? "" : log_name(bench) + ": ") + bench_in_brief(bench));
  }
  return {{"names", std::move(names)},
          {"caveats", std::move(caveats)},
          {"hosts", hosts_json(judge_hosts(benches))},
          {"worst_table",
           std::ranges::max_element(results, {}, &BenchResult::status) - results.begin()},
          {"bench", bench_json(benches, results)}};
}

}  // namespace

Page bench_page(std::span<const Bench> benches, std::span<const BenchResult> results) {
  const Bench& first = benches.front();
  const bool compares = !first.log.empty();
  return {.script = "studies/bench.js",
          .title = compares ? "Measured against predicted: " + log_name(first)
                            : "Predicted nccl-tests: " + bench_in_brief(first),
          .data = bench_page_data(benches, results)};
}

Page calibration_page(std::span<const Bench> benches, const Calibration& calibration,
                      std::span<const BenchResult> fitted) {
  auto data = bench_page_data(benches, fitted);
  data.emplace_back("calibration", calibration_json(benches, calibration));
  return {.script = "studies/bench.js",
          .title = "Calibration against nccl-tests",
          .data = std::move(data)};
}

}  // namespace collsim
