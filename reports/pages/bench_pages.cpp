#include "reports/pages/bench_pages.hpp"

#include <fmt/core.h>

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
  return {{"names", std::move(names)}, {"bench", bench_json(benches, results)}};
}

std::string prediction_finding(const BenchResult& result) {
  const BenchRow& peak = *std::ranges::max_element(result.rows, {}, &BenchRow::busbw);
  const BenchRow& least = *std::ranges::min_element(result.rows, {}, [](const BenchRow& row) {
    return std::pair{row.asked.size == Bytes{}, row.asked.size};
  });
  return fmt::format("Bus bandwidth peaks at {}, for {} by {}; {} takes {}.", to_text(peak.busbw),
                     to_text(peak.asked.size), method_of(peak), to_text(least.asked.size),
                     to_text(least.time));
}

std::string comparison_finding(std::span<const Bench> benches,
                               std::span<const BenchResult> results) {
  const auto worst = std::ranges::max_element(results, {}, &BenchResult::status);
  return comparison_verdicts(benches[worst - results.begin()], *worst).front();
}

}  // namespace

Page bench_page(std::span<const Bench> benches, std::span<const BenchResult> results) {
  const Bench& first = benches.front();
  const bool compares = !first.log.empty();
  return {.script = "studies/bench.js",
          .title = compares ? "Measured against predicted: " + log_name(first)
                            : "Predicted nccl-tests: " + bench_in_brief(first),
          .finding =
              compares ? comparison_finding(benches, results) : prediction_finding(results.front()),
          .data = bench_page_data(benches, results)};
}

Page calibration_page(std::span<const Bench> benches, const Calibration& calibration,
                      std::span<const BenchResult> fitted) {
  const auto held_out = fit_error(calibration.curves, true);
  const auto error =
      held_out ? *held_out : fit_error(calibration.curves, false).value_or(FitError{});
  auto data = bench_page_data(benches, fitted);
  data.emplace_back("calibration", calibration_json(benches, calibration));
  return {.script = "studies/bench.js",
          .title = "Calibration against nccl-tests",
          .finding = fmt::format("The fit takes the median error from {:.1f}% to {:.1f}%, on the "
                                 "sizes that it {}.",
                                 100 * error.before, 100 * error.after,
                                 held_out ? "was not shown" : "was fitted to"),
          .data = std::move(data)};
}

}  // namespace collsim
