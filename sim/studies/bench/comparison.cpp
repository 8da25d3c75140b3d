#include "sim/studies/bench/comparison.hpp"

#include <algorithm>

#include "sim/studies/common/median.hpp"

namespace collsim {
namespace {

double ratio_of(const BenchRow& row) { return *row.asked.measured / row.time; }

/// One size in ten is outside its range on a healthy cluster, so alone it must be far outside.
/// A small one never counts alone: one hiccup of the host outweighs all its iterations.
bool collapses(const BenchRow& row) {
  return !size_bands.front().holds(row.asked.size) && ratio_of(row) > 2 * row.range.high;
}

void compare_band(const SizeBand& band, BenchResult& result) {
  std::vector<const BenchRow*> rows;
  for (const BenchRow& row : result.rows) {
    if (row.asked.measured && band.holds(row.asked.size) && row.time > Seconds{})
      rows.push_back(&row);
  }
  if (rows.empty()) return;
  std::vector<double> ratios;
  ratios.reserve(rows.size());
  for (const BenchRow* row : rows) ratios.push_back(ratio_of(*row));
  const double ratio = median_of(ratios);
  const auto [low, high] = rows.front()->range;
  result.bands.push_back({band, std::ssize(rows), ratio, ratio > high, ratio < low});
  for (const BenchRow* row : rows) {
    const bool is_slow = collapses(*row) || (ratio > high && ratio_of(*row) > high);
    if (is_slow && std::ranges::count(result.slow_sizes, row->asked.size) == 0)
      result.slow_sizes.push_back(row->asked.size);
  }
}

}  // namespace

void compare_with_log(const Bench& bench, BenchResult& result) {
  using enum BenchResult::Status;
  for (const SizeBand& band : size_bands) compare_band(band, result);
  if (std::ranges::any_of(result.bands, &BandComparison::exceeds)) result.status = faster;
  if (!result.slow_sizes.empty()) result.status = slow;
  if (!bench.other_gpu.empty()) result.status = other_hardware;
  if (bench.has_wrong_values) result.status = wrong_values;
}

}  // namespace collsim
