#pragma once

#include "sim/libraries/msccl/algorithm.hpp"
#include "sim/libraries/msccl/order.hpp"

namespace collsim {

/// "rank 1, chunk 3 of the output: the input of rank 2 is missing", or empty if all are right.
/// Unlike the data check it sees every chunk, however small or large the collective.
std::string first_wrong_output(const MscclAlgorithm& algorithm, const MscclOrder& order);

}  // namespace collsim
