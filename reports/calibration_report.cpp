#include "reports/calibration_report.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "reports/bench_report.hpp"
#include "reports/summary.hpp"

namespace collsim {
namespace {

using Curves = std::span<const std::vector<CalibratedPoint>>;

std::string error_cells(const std::optional<FitError>& error) {
  if (!error) return fmt::format("{:>6}{:>9}{:>9}", 0, "-", "-");
  return fmt::format("{:6}{:8.1f}%{:8.1f}%", error->points, 100 * error->before,
                     100 * error->after);
}

std::string error_line(std::string_view label, Curves curves,
                       const std::optional<SizeBand>& band = {}) {
  return fmt::format("  {:<20}{}  {}\n", label, error_cells(fit_error(curves, false, band)),
                     error_cells(fit_error(curves, true, band)));
}

std::string knob_lines(const Calibration& calibration) {
  using enum FittedKnob::Finding;
  std::string fitted_lines;
  std::string other_lines;
  for (const auto& one : calibration.knobs) {
    if (one.is_determined()) {
      fitted_lines +=
          fmt::format("  {:<24}x {:<6.3f} {}{}\n", one.knob.name, one.factor, one.knob.meaning,
                      one.finding == at_bound ? "; at its bound, so check the scenario" : "");
    } else {
      other_lines +=
          fmt::format("  {:<24}{}\n", one.knob.name,
                      one.finding == no_effect ? "too little effect on these rows"
                                               : "other knobs have the same effect on these rows");
    }
  }
  return (fitted_lines.empty() ? "" : "\nFitted\n" + fitted_lines) +
         (other_lines.empty() ? ""
                              : "\nNot determined by these logs, and left at 1\n" + other_lines);
}

Json fit_error_json(const std::optional<FitError>& error) {
  if (!error) return {};
  return Json::Object{{"rows", error->points}, {"before", error->before}, {"after", error->after}};
}

Json::Object errors_json(Curves curves, const std::optional<SizeBand>& band = {}) {
  return {{"fitted", fit_error_json(fit_error(curves, false, band))},
          {"held_out", fit_error_json(fit_error(curves, true, band))}};
}

Json curve_json(const Bench& bench, Curves curve) {
  Json::Array rows;
  for (const CalibratedPoint& point : curve.front()) {
    rows.emplace_back(Json::Object{{"size_bytes", point.size.count},
                                   {"measured_s", point.measured.count()},
                                   {"before_s", point.before.count()},
                                   {"after_s", point.after.count()},
                                   {"held_out", point.held_out}});
  }
  return Json::Object{{"log", bench.log},
                      {"op", name_of(bench.collective().op)},
                      {"ranks", bench.collective().rank_count()},
                      {"nodes", bench.scenario.cluster->nodes.size()},
                      {"error", errors_json(curve)},
                      {"rows", std::move(rows)}};
}

}  // namespace

std::string calibration_verdict(const Calibration& calibration) {
  const auto held_out = fit_error(calibration.curves, true);
  const auto error =
      held_out ? *held_out : fit_error(calibration.curves, false).value_or(FitError{});
  return fmt::format(
      "The fit takes the median error from {:.1f}% to {:.1f}%, on the sizes that it {}.",
      100 * error.before, 100 * error.after, held_out ? "was not shown" : "was fitted to");
}

std::string calibration_text(std::span<const Bench> benches, const Calibration& calibration) {
  const Curves curves = calibration.curves;
  std::string text = "Tables\n";
  for (std::size_t table = 0; table < benches.size(); ++table) {
    const auto empty = std::ssize(benches[table].cases) - std::ssize(curves[table]);
    text += fmt::format("  {}  {}: {}, {}{}\n", table + 1, benches[table].log,
                        bench_in_brief(benches[table]), counted(std::ssize(curves[table]), "row"),
                        empty > 0 ? fmt::format(" besides {} of size 0", empty) : "");
  }
  text += fmt::format("\n{0:<22}{1:>24}  {2:>24}\n{3:<22}{4}  {4}\n", "Median error",
                      "sizes fitted", "sizes left out", "", "  rows   before    after");
  text += error_line("all", curves);
  for (const SizeBand& band : size_bands) text += error_line(band.sizes, curves, band);
  for (std::size_t table = 0; benches.size() > 1 && table < benches.size(); ++table) {
    text += error_line(fmt::format("table {}", table + 1), curves.subspan(table, 1));
  }
  return text + knob_lines(calibration) + '\n' + calibration_verdict(calibration) + '\n';
}

Json::Object calibration_json(std::span<const Bench> benches, const Calibration& calibration) {
  static constexpr std::array findings{"fitted", "at_bound", "no_effect", "confounded"};
  const Curves curves = calibration.curves;
  Json::Array knobs;
  for (const FittedKnob& one : calibration.knobs) {
    knobs.emplace_back(Json::Object{{"name", one.knob.name},
                                    {"factor", one.factor},
                                    {"determined", one.is_determined()},
                                    {"finding", findings.at(std::size_t(one.finding))}});
  }
  Json::Object bands;
  for (const SizeBand& band : size_bands) bands.emplace_back(band.name, errors_json(curves, band));
  Json::Array tables;
  for (std::size_t table = 0; table < benches.size(); ++table) {
    tables.push_back(curve_json(benches[table], curves.subspan(table, 1)));
  }
  return {{"error", errors_json(curves)},
          {"bands", std::move(bands)},
          {"knobs", std::move(knobs)},
          {"evaluations", calibration.evaluations},
          {"tables", std::move(tables)}};
}

}  // namespace collsim
