// Uses the public header alone. Exits with 0 if the library gives what is derived here.
#include <cmath>
#include <collsim/collsim.hpp>
#include <iostream>
#include <string>

namespace {

constexpr const char* ring = R"(
cluster: {nodes: 4, network: {type: single_switch, bandwidth: 1 GB/s}}
collective: {op: all_reduce, algorithm: ring, size: 8 MB}
)";

bool holds(bool truth, const std::string& claim) {
  if (!truth) std::cerr << "failed: " << claim << '\n';
  return truth;
}

template <class Error>
bool throws(const collsim::Experiment& experiment, const std::string& words) {
  try {
    static_cast<void>(experiment.simulate());
  } catch (const Error& error) {
    return holds(std::string{error.what()}.find(words) != std::string::npos, error.what());
  }
  return holds(false, "an error about " + words);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): an exception fails the test
  const auto experiment = collsim::Experiment::from_yaml(ring);
  // Each of 8 ranks sends 14 eighths of 8 MB.
  const auto prediction = experiment.with("cluster.nodes", "8").simulate();
  const bool is_right =
      holds(std::abs(prediction.time.count() - 0.014) < 1e-9, "the ring takes 14 ms") &&
      holds(prediction.finish.size() == 8 && prediction.check_failure.empty(), "all finish") &&
      holds(prediction.json.find(R"("algorithm": "ring")") != std::string::npos, "JSON is given") &&
      throws<collsim::InvalidScenario>(experiment.with("sead", "1"), "did you mean 'seed'") &&
      throws<collsim::CannotFinish>(experiment.with("faults", "{rank: 2, delay: never}"), "rank 2");
  return is_right ? 0 : 1;
}
