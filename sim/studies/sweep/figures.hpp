#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/studies/run/run.hpp"

namespace collsim {

struct TrialTimes {
  std::int64_t count = 0;
  Seconds mean{};
  Seconds p50{};
  Seconds p99{};
  Seconds max{};
};

/// Of a scenario's first training job.
struct TrainingFigures {
  double tokens_per_s = 0;
  double model_flops_per_gpu_per_s = 0;
  Bytes memory;  // that the fullest GPU needs
  Bytes gpu_memory;

  [[nodiscard]] bool fits() const { return memory <= gpu_memory; }
};

/// What a sweep keeps of one run.
struct Figures {
  enum class Status : std::uint8_t { done, refused, unfinished, wrong_data };

  Status status = Status::done;
  std::string reason;  // unless done
  TrialTimes times;    // of a lone trial too
  std::string library;
  std::string algorithm;  // of a collective, as is the protocol under `nccl`
  std::string protocol;
  Bandwidth algbw;
  Bandwidth busbw;
  std::optional<TrainingFigures> training;

  [[nodiscard]] bool done() const { return status == Status::done; }
  [[nodiscard]] Seconds time() const { return times.p50; }

  static Figures failure(Status status, const std::string& problem, const std::string& hint = {}) {
    return {status, hint.empty() ? problem : problem + " (" + hint + ")"};
  }
};

inline constexpr auto status_names =
    std::to_array<std::string_view>({"done", "refused", "unfinished", "wrong_data"});

/// Runs the scenario. What is refused or cannot finish is a result too.
Figures figures_of(const Scenario& scenario, const RunOptions& options);

/// Whether its trials may differ.
bool is_random(const Scenario& scenario);

bool has_training(const Scenario& scenario);

}  // namespace collsim
