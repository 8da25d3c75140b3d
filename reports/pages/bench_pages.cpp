#include "reports/pages/page.hpp"

#include <algorithm>
#include <filesystem>

#include "reports/bench_report.hpp"
#include "reports/calibration_report.hpp"

namespace collsim {
namespace {

std::string log_name(const Bench& bench) {
  return std::filesystem::path{bench.log}.filename().string();
}

Json::Object bench_page_data(std::span<const Bench> benches, std::span<const BenchResult> results) {
  Json::Array names;
  for (const Bench& bench : benches) {
    names.emplace_back((bench.log.empty() ? "" : log_name(bench) + ": ") + bench_in_brief(bench));
  }
  return {{"names", std::move(names)},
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
