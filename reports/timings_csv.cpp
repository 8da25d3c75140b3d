#include <fmt/core.h>

#include "reports/run_report.hpp"

namespace collsim {

std::string timings_csv(const Workload& workload, const RunResult& result) {
  const std::vector<VertexId> gpus = workload.gpus();
  std::string table = "iteration,rank,start_s,end_s\n";
  for (std::size_t iteration = 0; iteration < result.timings.size(); ++iteration) {
    for (Rank rank = 0; rank < gpus.size(); ++rank) {
      const auto [start, end] = result.timings[iteration][rank];
      table += fmt::format("{},{},{},{}\n", iteration, gpus[rank], Seconds{start}.count(),
                           Seconds{end}.count());
    }
  }
  return table;
}

}  // namespace collsim
