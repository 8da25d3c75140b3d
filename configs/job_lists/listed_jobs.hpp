#pragma once

#include <optional>
#include <string>
#include <vector>

#include "configs/document/workload_files.hpp"
#include "configs/readers/parse_context.hpp"
#include "sim/studies/fleet/hardships.hpp"

namespace collsim {

struct ListedJob {
  int line = 0;
  std::string id;    // in messages
  std::string name;  // under which it is counted
  Seconds submit{};
  Seconds duration{};
  std::optional<Seconds> limit;
  std::int64_t count = 0;
  bool counts_nodes = false;  // or else GPUs
};

/// From a table, or from what `sacct` prints. Jobs that cannot be replayed get a warning.
std::vector<ListedJob> read_listed_jobs(const EmbeddedFile& file, ParseContext& context);

/// By their starts.
std::vector<Outage> read_outages(const EmbeddedFile& file);

}  // namespace collsim
