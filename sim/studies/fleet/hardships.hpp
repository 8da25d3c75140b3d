#pragma once

#include <array>
#include <optional>
#include <vector>

#include "topologies/units.hpp"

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

/// The spares are numbered after the cluster's nodes.
struct Outage {
  std::uint32_t node = 0;
  Seconds start{};
  Seconds end{};
};

/// What fails, and what a job does about it.
struct Hardships {
  ByPart failures_per_s{};  // of one part
  std::vector<Outage> outages;
  Seconds restart{};  // with the time to detect
  std::optional<Checkpoints> checkpoints;
  Seconds repair{};
  std::int64_t spares = 0;
};

/// Where a job's time went, or that of all GPUs.
enum class Use : std::uint8_t {
  work,
  idle,
  fragmentation,
  placement,
  contention,
  damage,
  rework,
  restarts,
  checkpoints,
  repairs
};

struct Ledger {
  std::array<Seconds, std::size_t(Use::repairs) + 1> times{};

  Seconds& operator[](Use use) { return times.at(std::size_t(use)); }
  Seconds operator[](Use use) const { return times.at(std::size_t(use)); }
  void add(const Ledger& more, double weight) {
    for (std::size_t use = 0; use < times.size(); ++use)
      times.at(use) += more.times.at(use) * weight;
  }
};

}  // namespace collsim
