#pragma once

#include <memory>
#include <optional>

#include "configs/readers/parse_context.hpp"
#include "configs/values/field.hpp"
#include "sim/libraries/nccl/settings.hpp"

namespace collsim {

/// Null for `ideal`, which is also the default where the cluster names no GPU model.
std::shared_ptr<const NcclSettings> read_library(const std::optional<Field>& field,
                                                 const Cluster& cluster, ParseContext& context);

}  // namespace collsim
