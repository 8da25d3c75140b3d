#pragma once

#include "configs/values/field.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

/// Each takes the spellings that users know from NCCL, PyTorch and MPI.
Operation read_operation(const Field& field);
Algorithm read_algorithm(const Field& field);
DataType read_data_type(const Field& field);
Reduction read_reduction(const Field& field);

}  // namespace collsim
