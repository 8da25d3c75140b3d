#include <fmt/core.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <numeric>

#include "reports/bench_report.hpp"

namespace collsim {
namespace {

std::string_view advice_for(const SizeBand& band, const Bench& bench) {
  const Cluster& cluster = *bench.scenario.cluster;
  const bool has_network = domains_of(bench.collective(), cluster) > 1;
  if (band.name == size_bands.front().name) {
    return has_network ? "look for latency, as from CPU binding or the NICs' software"
                       : "look for latency, as from CPU binding or low GPU clocks";
  }
  if (band.name != size_bands.back().name)
    return "look at the larger sizes, and at NCCL's choice of algorithm and protocol";
  if (has_network)
    return "look for a slow or unused link or NIC, and check PCIe and GPUDirect RDMA";
  return cluster.pcie.joins_gpus ? "look for a PCIe link that has lost lanes or speed"
                                 : "look for an NVLink that is down, or a GPU that is throttled";
}

std::string band_verdict(const BandComparison& compared, const Bench& bench) {
  const SizeBand& band = compared.band;
  if (compared.exceeds) {
    return fmt::format(
        "At sizes {}, the cluster is {:.2f} times as fast as predicted: the scenario may "
        "understate it.",
        band.sizes, 1 / compared.ratio);
  }
  if (band.name == size_bands.back().name) {
    return fmt::format(
        "At sizes {}, the cluster reaches {:.0f}% of the bandwidth that its hardware should give: "
        "{}.",
        band.sizes, 100 / compared.ratio, advice_for(band, bench));
  }
  return fmt::format(
      "At sizes {}, the cluster takes {:.2f} times as long as its hardware should: {}.", band.sizes,
      compared.ratio, advice_for(band, bench));
}

/// Of the slow sizes in a band that is otherwise as it should be.
std::optional<std::string> collapse_verdict(const SizeBand& band, const BenchResult& result) {
  std::vector<std::string> sizes;
  double worst = 0;
  for (const BenchRow& row : result.rows) {
    if (!band.holds(row.asked.size) || std::ranges::count(result.slow_sizes, row.asked.size) == 0)
      continue;
    if (std::ranges::count(sizes, to_text(row.asked.size)) == 0)
      sizes.push_back(to_text(row.asked.size));
    worst = std::max(worst, *row.asked.measured / row.time);
  }
  if (sizes.empty()) return std::nullopt;
  return fmt::format(
      "At {} alone, the cluster takes {}{:.1f} times as long as predicted: run it again, and if "
      "that stays, try another NCCL_ALGO or NCCL_PROTO.",
      fmt::join(sizes, ", "), sizes.size() > 1 ? "up to " : "", worst);
}

}  // namespace

std::vector<std::string> comparison_verdicts(const Bench& bench, const BenchResult& result) {
  std::vector<std::string> verdicts;
  if (bench.has_wrong_values) {
    verdicts.emplace_back(
        "The run got wrong values, so its times mean little: do not use these GPUs until the cause "
        "is found.");
  }
  if (!bench.other_gpu.empty()) {
    verdicts.push_back(
        fmt::format("The log is from {} and the scenario has {}, so the comparison does not show "
                    "whether the cluster is healthy.",
                    bench.other_gpu, bench.scenario.cluster->gpu_model));
    return verdicts;
  }
  if (result.bands.empty())
    verdicts.emplace_back("No row moves data, so there is nothing to compare.");
  std::vector<BandComparison> bands = result.bands;
  std::ranges::stable_sort(bands, std::greater{}, &BandComparison::ratio);
  for (const BandComparison& band : bands) {
    if (band.falls_short) {
      verdicts.push_back(band_verdict(band, bench));
    } else if (auto collapse = collapse_verdict(band.band, result)) {
      verdicts.push_back(std::move(*collapse));
    }
  }
  for (const BandComparison& band : bands) {
    if (band.exceeds) verdicts.push_back(band_verdict(band, bench));
  }
  if (!result.slow_sizes.empty() && !bench.unmodelled.empty())
    verdicts.front() += fmt::format(" First try it without {}, which the prediction leaves out.",
                                    fmt::join(bench.unmodelled, " and "));
  if (!verdicts.empty()) return verdicts;
  constexpr double worth_a_word = 1.15;
  if (bands.front().ratio < worth_a_word)
    return {"The cluster performs as its hardware should, at the sizes measured."};
  verdicts.push_back(fmt::format(
      "The cluster is within the range of healthy ones, though at sizes {} it takes {:.2f} times "
      "the prediction. A scenario calibrated on good nodes gives a sharper test.",
      bands.front().band.sizes, bands.front().ratio));
  return verdicts;
}

std::string comparison_verdict(const Bench& bench, const BenchResult& result) {
  return fmt::to_string(fmt::join(comparison_verdicts(bench, result), "\n"));
}

std::string prediction_verdict(const BenchResult& result) {
  const BenchRow& peak = *std::ranges::max_element(result.rows, {}, &BenchRow::busbw);
  const BenchRow& least = *std::ranges::min_element(result.rows, {}, [](const BenchRow& row) {
    return std::pair{row.asked.size == Bytes{}, row.asked.size};
  });
  return fmt::format("Bus bandwidth peaks at {}, for {} by {}; {} takes {}.", to_text(peak.busbw),
                     to_text(peak.asked.size), method_of(peak), to_text(least.asked.size),
                     to_text(least.time));
}

std::vector<std::string> bench_verdicts(std::span<const Bench> benches,
                                        std::span<const BenchResult> results) {
  if (benches.front().log.empty()) return {prediction_verdict(results.front())};
  std::vector<std::size_t> tables(benches.size());
  std::iota(tables.begin(), tables.end(), 0);
  std::ranges::stable_sort(tables, std::greater{},
                           [&](std::size_t table) { return results[table].status; });
  std::vector<std::string> all;
  for (const std::size_t table : tables) {
    const std::string name = benches.size() > 1 ? fmt::format("Table {}, {}: ", table + 1,
                                                              bench_in_brief(benches[table]))
                                                : "";
    for (const std::string& verdict : comparison_verdicts(benches[table], results[table]))
      all.push_back(name + verdict);
  }
  return all;
}

std::string comparison_text(const Bench& bench, const BenchResult& result) {
  const Collective& collective = bench.collective();
  auto log = bench.log;
  std::ranges::replace(log, '\n', ' ');
  auto text = fmt::format("# {}: {}, library {}\n", log, bench_in_brief(bench),
                          library_name(bench.scenario));
  text +=
      "#       size      type    measured   predicted   ratio  measured  predicted  predicted as   "
      "   healthy ratio\n"
      "#        (B)                  (us)        (us)             (busbw, GB/s)\n";
  for (const BenchRow& row : result.rows) {
    const Seconds measured = *row.asked.measured;
    const Bandwidth algbw = measured > Seconds{} ? row.asked.size / measured : Bandwidth{};
    text += fmt::format(
        "{:12}  {:>8}  {:10.2f}  {:10.2f}  {:>6}  {:8.2f}  {:9.2f}  {:<16}  {:.2f} to {:.2f}\n",
        row.asked.size.count, nccl_tests::types.at(std::size_t(row.asked.type)),
        measured.count() * 1e6, row.time.count() * 1e6,
        row.time > Seconds{} ? fmt::format("{:.2f}", measured / row.time) : "N/A",
        algbw.bytes_per_second * bus_factor(collective.op, collective.rank_count()) / 1e9,
        row.busbw.bytes_per_second / 1e9, method_of(row), row.range.low, row.range.high);
  }
  return text + '\n' + comparison_verdict(bench, result) + '\n';
}

}  // namespace collsim
