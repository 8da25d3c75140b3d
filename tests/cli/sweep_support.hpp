#pragma once

#include <sqlite3.h>

#include <nlohmann/json.hpp>

#include "tests/cli/support.hpp"

namespace collsim {

/// A ring on N ranks takes 2 (N - 1) / N times 20 ms.
inline const std::string swept_ring = R"(cluster:
  nodes: 8
  network: {type: single_switch, bandwidth: 50 GB/s}
collective: {op: all_reduce, algorithm: ring, size: 1 GB}
)";

/// Twelve points whose times have all their digits.
inline const std::string jittery_sweep = swept_ring + R"(trials: 3
sweep:
  cluster.nodes: [2, 3, 5, 8]
  cluster.network.jitter: [1 us, 30 us, 1 ms]
)";

/// What stands at `path` in each of a result's `list`.
inline nlohmann::json column_of(const ProgramOutcome& outcome, const std::string& path,
                                const std::string& list = "points") {
  const auto result = nlohmann::json::parse(outcome.out);
  auto values = nlohmann::json::array();
  for (const auto& point : result.at(list)) {
    values.push_back(point.at(nlohmann::json::json_pointer{path}));
  }
  return values;
}

inline auto times_are(const std::vector<double>& seconds) {
  return testing::ResultOf(
      [](const ProgramOutcome& outcome) {
        return column_of(outcome, "/time_s").get<std::vector<double>>();
      },
      testing::Pointwise(testing::DoubleNear(1e-9), seconds));
}

/// The last value that the statements give.
inline std::string query(const std::string& file, const std::string& sql) {
  sqlite3* database = nullptr;
  sqlite3_open(file.c_str(), &database);
  sqlite3_busy_timeout(database, 60'000);
  std::string value;
  const auto keep = [](void* into, int, char** row, char**) {
    *static_cast<std::string*>(into) = *row;
    return 0;
  };
  EXPECT_EQ(sqlite3_exec(database, sql.c_str(), keep, &value, nullptr), SQLITE_OK)
      << sqlite3_errmsg(database);
  sqlite3_close(database);
  return value;
}

}  // namespace collsim
