#pragma once

#include <cstdint>
#include <vector>

#include "sim/runtime/scenario.hpp"
#include "topologies/jagged.hpp"

namespace collsim {

/// The workers and groups of all jobs, each numbered through, and the calls that each group makes.
struct Roster {
  explicit Roster(const Workload& workload);

  struct PlacedWorker {
    VertexId gpu = 0;
    std::uint32_t job = 0;
    const RankProgram* program = nullptr;
    Duration start{};
  };

  struct Member {
    std::uint32_t worker = 0;
    std::uint32_t membership = 0;
  };

  /// One communication in one group.
  struct Use {
    std::uint32_t group = 0;
    std::uint32_t job = 0;
    std::uint32_t communication = 0;
    std::uint32_t label = 0;  // of its first call
    std::int64_t calls = 0;   // in an iteration
  };

  std::vector<PlacedWorker> workers;
  Jagged<Member> members;  // by group, in order; none where it makes no call
  std::vector<Use> uses;
  double ops = 0;  // of all workers, in an iteration
};

}  // namespace collsim
