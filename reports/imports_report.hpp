#pragma once

#include <string>

#include "reports/json.hpp"
#include "sim/libraries/msccl/algorithm.hpp"
#include "sim/workloads/replay_facts.hpp"

namespace collsim {

// What was read from a user's algorithm or trace.

std::string msccl_text(const MscclAlgorithm& algorithm);
Json msccl_json(const MscclAlgorithm& algorithm);

std::string replay_text(const ReplayFacts& facts);
Json replay_json(const ReplayFacts& facts);

}  // namespace collsim
