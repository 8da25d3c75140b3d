#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/libraries/nccl/cost_model.hpp"
#include "sim/schedule/builder.hpp"

namespace collsim {

/// Why an algorithm cannot serve a call, if it cannot.
using Obstacle = std::optional<std::string>;

/// All that is particular to one algorithm. The rules are references, so none can be left out.
struct NcclAlgorithm {
  Algorithm name;
  std::vector<Operation> operations;
  bool has_flag_protocols;  // LL and LL128, beside the simple one
  Obstacle (&obstacle)(const Call&);
  bool (&is_weighed)(const Call&);  // by the tuner, where it can run
  Estimate& estimate;
  ChunkingRule& chunks;
  void (&build)(ScheduleBuilder&, Protocol, Chunking, const Call&);
  CostRule& costs;

  /// Those that it may use. A forced one is used even where NCCL would leave it off.
  [[nodiscard]] std::vector<Protocol> protocols(const Call& call) const;
};

/// For any that `nccl_algorithms` lists but `naive`.
const NcclAlgorithm& nccl_algorithm(Algorithm name);

/// The algorithms that NCCL has for an operation. `naive` is its send and receive.
std::vector<Algorithm> nccl_algorithms(Operation op);

inline bool is_made_of_sends(Operation op) {
  return nccl_algorithms(op).front() == Algorithm::naive;
}

}  // namespace collsim
