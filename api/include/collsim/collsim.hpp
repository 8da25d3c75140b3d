// A scenario and its simulation; <collsim/commands.hpp> has all else. Both need only the standard
// library.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)

namespace collsim {

/// The scenario is wrong. The message names the place and the cause, and gives a hint.
struct InvalidScenario : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The scenario is valid but cannot end, as when a rank never joins.
struct CannotFinish : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct SimulationOptions {
  int threads = 1;  // that share the trials
  bool check_data = true;
  bool explain = false;  // adds blame and the critical path to the JSON
};

/// Of the median trial, where there are several.
struct Prediction {
  std::chrono::duration<double> time{};
  /// When each rank of a collective finished, or each flow arrived.
  std::vector<std::chrono::duration<double>> finish;
  double busbw_bytes_per_s = 0;
  std::string algorithm;      // of a collective
  std::string check_failure;  // empty unless the data check failed
  std::vector<std::string> warnings;
  std::string json;  // all that `collsim run --json` prints
};

/// A scenario. It never changes, is cheap to copy, and may be simulated on many threads at once.
/// Every member may throw InvalidScenario; keys and values are checked by `simulate`.
class Experiment {
 public:
  static Experiment from_file(const std::filesystem::path& file);
  /// Files that the text names are relative to the working directory.
  static Experiment from_yaml(std::string_view text);

  /// As `--set key=value`.
  [[nodiscard]] Experiment with(std::string_view key, std::string_view value) const;
  /// Throws CannotFinish.
  [[nodiscard]] Prediction simulate(const SimulationOptions& options = {}) const;

  struct Contents;  // internal
  [[nodiscard]] const Contents& contents() const { return *contents_; }

 private:
  explicit Experiment(Contents contents);

  std::shared_ptr<const Contents> contents_;
};

}  // namespace collsim

#pragma GCC visibility pop
