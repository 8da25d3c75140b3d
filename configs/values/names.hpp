#pragma once

#include "configs/values/field.hpp"
#include "sim/libraries/nccl/settings.hpp"
#include "sim/schedule/collective.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

inline constexpr auto training_type_names =
    std::to_array<std::string_view>({"bf16", "fp16", "fp8", "fp32"});

/// Each takes the spellings that users know from NCCL, PyTorch and MPI.
Operation read_operation(const Field& field);
Algorithm read_algorithm(const Field& field);
DataType read_data_type(const Field& field);
DataType read_training_type(const Field& field);
Reduction read_reduction(const Field& field);
Transport read_transport(const Field& field);

// The syntax of NCCL_ALGO and NCCL_PROTO: "Ring,Tree", "^LL128", "Tree;allgather:Ring".

/// Whether it is more than one name.
bool is_selection(const Field& field);

Selection read_algorithms(const Field& field);
Selection read_protocols(const Field& field);

}  // namespace collsim
