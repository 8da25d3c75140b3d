#include "sim/studies/bench/bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/libraries/nccl/settings.hpp"
#include "sim/studies/common/parallel.hpp"
#include "sim/studies/common/statistics.hpp"
#include "topologies/invalid_config.hpp"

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

/// Judges the measured rows by their ranges: fills in the bands, the slow sizes and the status.
void compare_with_log(const Bench& bench, BenchResult& result) {
  using enum BenchResult::Status;
  for (const SizeBand& band : size_bands) compare_band(band, result);
  if (std::ranges::any_of(result.bands, &BandComparison::exceeds)) result.status = faster;
  if (!result.slow_sizes.empty()) result.status = slow;
  if (!bench.other_gpu.empty()) result.status = other_hardware;
  if (bench.has_wrong_values) result.status = wrong_values;
}

/// Each rank's start and end are kept for each iteration.
constexpr std::int64_t most_timed_intervals = 50'000'000;

/// Elsewhere every rank ends an iteration in step, and the next takes just as long.
bool iterations_differ(const Bench& bench) {
  return has_root(bench.collective().op) || !bench.scenario.faults.empty() ||
         std::ranges::any_of(bench.scenario.cluster->cables,
                             [](const Cable& cable) { return !cable.spec.jitter.is_zero(); });
}

std::int64_t iterations_to_simulate(const Bench& bench) {
  if (!iterations_differ(bench)) return 1;
  if (bench.iterations * bench.collective().rank_count() > most_timed_intervals) {
    throw InvalidConfig{
        "collective.iterations",
        fmt::format("{} iterations of {} ranks are past the limit of {} in all", bench.iterations,
                    bench.collective().rank_count(), most_timed_intervals),
        "time fewer, with -n"};
  }
  return bench.iterations;
}

Collective collective_for(const Bench& bench, const BenchCase& asked, std::int64_t iterations) {
  Collective collective = bench.collective();
  collective.type = asked.type;
  // NCCL runs the operations of one group as a single larger one.
  const auto aggregated = std::min(bench.launching.aggregated,
                                   (1_GiB).count * 1024 * 1024 / std::max(asked.size.count, 1L));
  collective.count = asked.size.count / width_of(asked.type) * aggregated;
  collective.rows = 1;
  collective.reduction = asked.reduction;
  collective.root = asked.root;
  collective.iterations = iterations;
  if (collective.data.kind == InputData::Kind::listed) collective.data = {};
  if (auto& chunk = collective.chunk_size) chunk = std::max(*chunk, Bytes{width_of(asked.type)});
  return collective;
}

BenchRow row_from(const Bench& bench, const BenchCase& asked, const Collective& collective,
                  const RunResult& run) {
  Collective one = collective;
  one.count = asked.size.count / width_of(asked.type);
  BenchRow row{.asked = asked,
               .count = one.count / nccl_tests::shards(collective.op, collective.rank_count()),
               .range = bench.ranges.of(one, *bench.scenario.cluster),
               .algorithm = *run.algorithm,
               .protocol = run.protocol,
               .channels = run.channels,
               .check = run.check};
  for (const Interval& last : run.timings.back()) row.time += last.end;
  row.time /= 1.0 * collective.rank_count() * collective.iterations;
  // Without a root, the next iteration holds every rank to the pace of the last.
  if (!has_root(collective.op)) row.time = run.time / collective.iterations;
  if (const auto& nccl = bench.scenario.nccl; nccl && bench.launching.blocking && one.count > 0)
    row.time += Seconds{nccl->gpu.launch_per_gpu} * nccl->gpus_per_thread;  // no longer hidden
  if (one.count > 0) row.time /= 1.0 * collective.count / one.count;
  if (row.time > Seconds{}) row.algbw = asked.size / row.time;
  row.busbw = row.algbw * bus_factor(collective.op, collective.rank_count());
  return row;
}

/// Small and large sizes take different schedules, so the automatic check sees one of each.
CheckMode check_for(const Bench& bench, std::size_t row, CheckMode asked) {
  if (asked != CheckMode::automatic) return asked;
  const auto& cases = bench.cases;
  const bool first_with_data =
      cases[row].size > 0_B && std::ranges::all_of(std::span{cases}.first(row),
                                                   [](auto& before) { return before.size == 0_B; });
  return first_with_data || row + 1 == cases.size() ? CheckMode::sample : CheckMode::off;
}

struct BenchJob {
  std::size_t bench = 0;
  std::size_t row = 0;
  std::int64_t iterations = 1;
  std::vector<std::string> warnings;
};

}  // namespace

Bytes rounded_size(Bytes size, Operation op, DataType type, std::int64_t ranks) {
  const bool sharded = joins_blocks(op) || splits_input(op);
  const std::int64_t unit = sharded ? 16 * ranks : width_of(type);
  return size / unit * unit;
}

std::vector<BenchResult> run_benches(std::span<const Bench> benches, const RunOptions& options) {
  std::vector<BenchResult> results(benches.size());
  std::vector<BenchJob> jobs;
  for (std::size_t bench = 0; bench < benches.size(); ++bench) {
    const auto rows = benches[bench].cases.size();
    const auto iterations = iterations_to_simulate(benches[bench]);
    results[bench].rows.resize(rows);
    for (std::size_t row = 0; row < rows; ++row) jobs.push_back({bench, row, iterations});
  }
  for_each_in_parallel(std::ssize(jobs), options.threads, [&] {
    return [&](std::int64_t index) {
      // The last rows are the longest, so they go first.
      BenchJob& job = jobs[jobs.size() - 1 - index];
      const Bench& bench = benches[job.bench];
      RunOptions own = options;
      own.meter = options.meter.part(1.0 / jobs.size());
      own.threads = std::max<int>(1, options.threads / std::ssize(jobs));
      own.check.mode = check_for(bench, job.row, options.check.mode);
      const BenchCase& asked = bench.cases[job.row];
      const Collective collective = collective_for(bench, asked, job.iterations);
      Scenario scenario = bench.scenario;
      scenario.workload = workload_of(collective);
      RunResult run = run_scenario(scenario, own);
      results[job.bench].rows[job.row] = row_from(bench, asked, collective, run);
      job.warnings = std::move(run.warnings);
    };
  });
  for (const BenchJob& job : jobs) {
    auto& known = results[job.bench].warnings;
    for (const auto& warning : job.warnings) {
      if (std::ranges::find(known, warning) == known.end()) known.push_back(warning);
    }
  }
  for (std::size_t bench = 0; bench < benches.size(); ++bench)
    compare_with_log(benches[bench], results[bench]);
  return results;
}

}  // namespace collsim
