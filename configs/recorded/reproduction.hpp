#pragma once

#include "sim/studies/replay/analysis.hpp"

namespace collsim {

/// A scenario for a recorded job: its own operations, with its suspects under `faults`. The caller
/// settles its factors, so that it takes as long as the job did.
class Reproduction {
 public:
  Reproduction(const JobGraph& graph, const JobAnalysis& analysis);

  struct Factors {
    double severity = 1;  // of the pauses and slow NICs
    double sizes = 1;
    double all = 1;
  };

  [[nodiscard]] std::string text(Factors factors) const;
  [[nodiscard]] bool has_severity() const { return has_severity_; }
  /// Of the steps that it holds: a long recording's first few.
  [[nodiscard]] Seconds observed() const { return starts_.back(); }

 private:
  void mend(const Cause& cause, OpTimes& times);
  [[nodiscard]] std::vector<std::uint32_t> workers_of(const Cause& cause) const;
  [[nodiscard]] double slowdown_of(const Cause& cause) const;
  /// A fault's keys for each run of consecutive steps.
  [[nodiscard]] std::vector<std::string> windows_of(std::span<const std::uint32_t> steps) const;
  [[nodiscard]] std::string fault_lines(const Cause& cause, double severity) const;

  const JobGraph& graph_;
  const JobAnalysis& analysis_;
  std::vector<Seconds> starts_{Seconds{}};  // of each step, and the last one's end
  std::string program_;
  bool has_severity_ = false;
};

}  // namespace collsim
