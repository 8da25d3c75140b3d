#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "sim/studies/fleet/fleet.hpp"
#include "sim/studies/run/doubts.hpp"

namespace collsim {

/// Of a point that is random. Odd, so that the median is one of them.
inline constexpr std::int64_t usual_trials = 9;

struct TrialTimes {
  std::int64_t count = 0;
  Seconds mean{};
  Seconds p50{};
  Seconds p99{};
  Seconds max{};
  Seconds min{};
};

/// Of a scenario's first training job.
struct TrainingFigures {
  double tokens_per_s = 0;
  double model_flops_per_gpu_per_s = 0;
  Bytes memory;        // that the fullest GPU needs
  Bytes gpu_memory;    // that its allocator can have
  std::string layout;  // where `auto` chose it

  [[nodiscard]] bool fits() const { return memory <= gpu_memory; }
};

struct CampaignFigures {
  Seconds time{};
  std::vector<double> percentiles_s;  // 0 to 100
  double tokens = 0;                  // where it trains
  Seconds work{};
};

/// How well a cluster serves a fleet.
struct ServiceFigures {
  Seconds mean_wait{};
  Seconds p90_wait{};
  double goodput = 1;
};

/// Times within this share of each other are a tie.
inline constexpr double tie_share = 1e-3;

using NamedFigures = std::vector<std::pair<std::string, double>>;

/// What a sweep keeps of one run.
struct Figures {
  enum class Status : std::uint8_t { done, refused, unfinished, wrong_data };

  Status status = Status::done;
  std::string reason;  // unless done
  TrialTimes times;    // of a lone trial too
  std::string library;
  std::string fidelity;
  std::string algorithm;  // of a collective, as is the protocol under `nccl`
  std::string protocol;
  Bandwidth algbw;
  Bandwidth busbw;
  std::optional<TrainingFigures> training;
  std::optional<CampaignFigures> campaign;
  std::optional<ServiceFigures> fleet;  // whose time is that from a job's submission to its end
  ErrorRange range;                     // 1 to 1 where none has been measured
  std::vector<Doubt> doubts;
  double timing_error = 0;  // of the timing model, as a share
  std::vector<std::string> warnings;
  NamedFigures of_run;  // every number that `run` gives

  [[nodiscard]] bool done() const { return status == Status::done; }
  [[nodiscard]] bool is_usable() const { return done() && (!training || training->fits()); }
  [[nodiscard]] Seconds time() const { return times.p50; }
  /// Training steps may differ in size, so they are compared by the token, and with their failures.
  [[nodiscard]] double pace() const {
    if (campaign) return campaign->time.count() / std::max(campaign->tokens, 1.0);
    return training ? 1 / training->tokens_per_s : time().count();
  }
  /// Paces within this share of each other are a tie.
  [[nodiscard]] double tie_with(const Figures& other) const {
    return std::max(tie_share, timing_error + other.timing_error);
  }
  /// Whether even its slowest trial is faster than the other's fastest, by more than that.
  [[nodiscard]] bool beats(const Figures& other) const;
  /// As if every step took `factor` times as long.
  [[nodiscard]] Figures slowed(double factor) const;

  static Figures failure(Status status, const std::string& problem, const std::string& hint = {}) {
    return {status, hint.empty() ? problem : problem + " (" + hint + ")"};
  }
};

inline constexpr auto status_names =
    std::to_array<std::string_view>({"done", "refused", "unfinished", "wrong_data"});

/// Runs the scenario, and lets `describe` add what reports make of it. What is refused or cannot
/// finish is a result too.
Figures figures_of(
    const Scenario& asked, const RunOptions& options,
    const std::function<void(const Scenario&, const RunResult&, Figures&)>& describe);

Figures figures_of(const Fleet& fleet, const RunOptions& options,
                   const std::function<void(const FleetResult&, Figures&)>& describe);

/// Figures that no run of it can better, found without one.
Figures best_case_of(const Scenario& scenario);
Figures best_case_of(const Fleet& fleet);

/// Whether its trials may differ.
bool is_random(const Scenario& scenario);

bool has_training(const Scenario& scenario);

}  // namespace collsim
