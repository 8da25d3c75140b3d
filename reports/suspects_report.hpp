#pragma once

#include "reports/json.hpp"
#include "sim/studies/replay/analysis.hpp"
#include "sim/studies/replay/hang.hpp"
#include "sim/studies/replay/remedies.hpp"

namespace collsim {

/// A cause or a hang, as it is told.
struct NamedSuspect {
  Cause::Kind kind = Cause::Kind::slow;
  std::string finding;
  std::string advice;
  std::vector<std::int64_t> ranks;
  std::optional<std::int64_t> stage;
  std::vector<std::int64_t> steps;  // none where it acts throughout
  std::optional<Seconds> cost;      // none for a hang
  Seconds cost_alone{};

  [[nodiscard]] std::string text() const { return finding + ". " + advice; }
  /// Of those that cannot be told apart, none is the rank.
  [[nodiscard]] std::optional<std::int64_t> rank() const;
};

/// A `log` of the whole run times a cause that holds throughout the traces.
NamedSuspect named_suspect(const Cause& cause, const RecordedJob& job,
                           const std::optional<StepHistory>& log);
NamedSuspect named_suspect(const Hang& hang);
Json suspect_json(const NamedSuspect& suspect);

/// "3, 8 to 15 and 20"
std::string numbers_text(std::vector<std::int64_t> numbers);

std::vector<std::string> history_verdicts(const StepHistory& history);
Json::Object history_json(const StepHistory& history);

std::string remedies_text(std::span<const Remedy> remedies);
Json remedies_json(std::span<const Remedy> remedies);

}  // namespace collsim
