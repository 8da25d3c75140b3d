#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sim/runtime/scenario.hpp"
#include "topologies/bill.hpp"

namespace collsim {

/// The first three take their node with them.
enum class Part : std::uint8_t { gpu, node, nic, link, network_switch };
inline constexpr auto part_names =
    std::to_array<std::string_view>({"gpu", "node", "nic", "link", "switch"});
using ByPart = std::array<double, part_names.size()>;

struct Checkpoints {
  Seconds stall{};               // for which each stops the job
  Seconds lag{};                 // after that, until it is safe
  std::optional<Seconds> every;  // of work; the best where it is not given
};

/// Many runs of a workload in a row.
struct Campaign {
  double runs = 1;
  std::optional<double> tokens;
  ByPart failures_per_s{};  // of one part
  Seconds restart{};        // with the time to detect
  std::optional<Checkpoints> checkpoints;
  Seconds repair{};
  std::int64_t spares = 0;
  Bill bill;
};

struct LostTime {
  Seconds checkpoints{};
  Seconds rework{};  // done since the last safe checkpoint
  Seconds restarts{};
  Seconds repairs{};  // waited for, with no spare at hand
};

/// Means, but for the percentiles.
struct CampaignResult {
  Seconds work{};  // without any loss
  Seconds time{};
  std::vector<Seconds> percentiles;  // 0 to 100
  ByPart interruptions{};
  std::optional<Seconds> checkpoint_interval;
  LostTime lost;
  bool is_redundant = false;  // the fabric carries on through failures

  [[nodiscard]] double goodput() const { return time > Seconds{} ? work / time : 1; }
};

/// Of the scenario's campaign, where its workload takes `one_run`. Throws Unfinished where it
/// would fail again and again.
CampaignResult simulate_campaign(const Scenario& scenario, Seconds one_run);

}  // namespace collsim
