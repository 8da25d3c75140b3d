#include <fmt/core.h>

#include <algorithm>

#include "reports/bench_report.hpp"

namespace collsim {
namespace {

std::string band_verdict(const BandComparison& compared) {
  const SizeBand& band = compared.band;
  if (compared.exceeds()) {
    return fmt::format(
        "At sizes {}, the cluster is {:.2f} times as fast as predicted: the scenario may "
        "understate it.\n",
        band.sizes, 1 / compared.ratio);
  }
  if (band.name == size_bands.back().name) {
    return fmt::format(
        "At sizes {}, the cluster reaches {:.0f}% of the bandwidth that its hardware should give: "
        "look for a slow or unused link or NIC.\n",
        band.sizes, 100 / compared.ratio);
  }
  return fmt::format(
      "At sizes {}, the cluster takes {:.2f} times as long as its hardware should: {}.\n",
      band.sizes, compared.ratio,
      band.name == size_bands.front().name
          ? "look for latency, as from CPU binding or the NICs' software"
          : "look at the larger sizes, and at NCCL's choice of algorithm and protocol");
}

}  // namespace

std::string comparison_verdict(const BenchResult& result) {
  if (result.bands.empty()) return "No row moves data, so there is nothing to compare.\n";
  std::string text;
  for (const BandComparison& band : result.bands) {
    if (band.falls_short() || band.exceeds()) text += band_verdict(band);
  }
  return text.empty() ? "The cluster performs as its hardware should, at the sizes measured.\n"
                      : text;
}

std::string comparison_text(const Bench& bench, const BenchResult& result) {
  const Collective& collective = bench.collective();
  auto log = bench.log;
  std::ranges::replace(log, '\n', ' ');
  auto text = fmt::format("# {}: {}, library {}\n", log, bench_in_brief(bench),
                          library_name(bench.scenario));
  text +=
      "#       size      type    measured   predicted   ratio  measured  predicted  predicted as\n"
      "#        (B)                  (us)        (us)             (busbw, GB/s)\n";
  for (const BenchRow& row : result.rows) {
    const Seconds measured = *row.asked.measured;
    const Bandwidth algbw = measured > Seconds{} ? row.asked.size / measured : Bandwidth{};
    text += fmt::format(
        "{:12}  {:>8}  {:10.2f}  {:10.2f}  {:>6}  {:8.2f}  {:9.2f}  {}\n", row.asked.size.count,
        nccl_tests::types.at(std::size_t(row.asked.type)), measured.count() * 1e6,
        row.time.count() * 1e6,
        row.time > Seconds{} ? fmt::format("{:.2f}", measured / row.time) : "N/A",
        algbw.bytes_per_second * bus_factor(collective.op, collective.rank_count()) / 1e9,
        row.busbw.bytes_per_second / 1e9, method_of(row));
  }
  return text + '\n' + comparison_verdict(result);
}

}  // namespace collsim
