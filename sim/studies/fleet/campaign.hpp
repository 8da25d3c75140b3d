#pragma once

#include "sim/studies/fleet/months.hpp"
#include "topologies/bill.hpp"

namespace collsim {

/// Many runs of a workload in a row: a fleet whose jobs are all there from the start.
struct Campaign : Hardships {
  double runs = 1;
  std::optional<double> tokens;
  std::optional<std::uint32_t>
      awaited;  // the job whose tokens are counted; otherwise each takes its runs
  Bill bill;
};

/// Means, but for the percentiles. Of several jobs, all is of the last to end.
struct CampaignResult {
  Seconds time{};
  std::vector<Seconds> percentiles;  // 0 to 100
  ByPart interruptions{};
  std::optional<Seconds> checkpoint_interval;
  Ledger ledger;
  bool has_fabric_failures = false;

  [[nodiscard]] Seconds work() const { return ledger[Use::work]; }
  [[nodiscard]] double goodput() const { return time > Seconds{} ? work() / time : 1; }
};

/// Of the scenario's campaign, where one run goes as `one_run` says. Throws Unfinished where it
/// would fail again and again.
CampaignResult simulate_campaign(const Scenario& scenario, const TimedJobs& one_run,
                                 const JobsTimer& timer, Meter meter = {});

}  // namespace collsim
