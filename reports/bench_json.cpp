#include <array>
#include <utility>

#include "reports/bench_report.hpp"

namespace collsim {
namespace {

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
