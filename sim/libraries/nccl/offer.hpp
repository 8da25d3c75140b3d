#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/libraries/nccl/layout.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

/// One collective on one communicator: what every part of the model looks at.
struct Call {
  const Cluster& cluster;
  const NcclSettings& settings;
  const Layout& layout;
  const Collective& collective;
};

/// The algorithms that NCCL has for an operation. `naive` is its send and receive.
std::vector<Algorithm> nccl_algorithms(Operation op);

inline bool is_made_of_sends(Operation op) {
  return nccl_algorithms(op).front() == Algorithm::naive;
}

bool needs_sharp(Algorithm algorithm, const Call& call);

/// Why an algorithm cannot serve this call, if it cannot.
std::optional<std::string> obstacle_to(Algorithm algorithm, const Call& call);

/// The protocols that it may use. A forced one is used even where NCCL would leave it off.
std::vector<Protocol> protocols_for(Algorithm algorithm, const Call& call);

}  // namespace collsim
