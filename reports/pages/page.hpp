#pragma once

#include <span>
#include <string>
#include <string_view>

#include "reports/json.hpp"
#include "reports/replay_report.hpp"
#include "reports/sweeps/sweep_report.hpp"
#include "sim/studies/calibrate/calibration.hpp"
#include "sim/studies/fleet/fleet.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

/// What gives the same page again.
struct Provenance {
  std::string command;
  std::string scenario;  // as YAML that stands alone; empty where the command needs none
  std::string seed;
};

struct Page {
  std::string_view script;  // below web/; its `draw(main, data)` fills the page
  std::string title;
  Json::Object data;
};

/// One file of HTML that needs no other, and no network.
std::string html_page(const Page& page, const Provenance& provenance, const Json& findings);

Page bench_page(std::span<const Bench> benches, std::span<const BenchResult> results);

/// `fitted` are the benches' results with the calibration's factors.
Page calibration_page(std::span<const Bench> benches, const Calibration& calibration,
                      std::span<const BenchResult> fitted);

Page fleet_page(const Fleet& fleet, const FleetResult& result);

Page replay_page(const ReplayReport& report);

/// The result must have its `details` and its `explanation`.
Page run_page(const Scenario& scenario, const RunResult& result);

/// The page of a plan if the report has one, and otherwise that of a sweep.
Page sweep_page(const SweepReport& report);

}  // namespace collsim
