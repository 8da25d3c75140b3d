#pragma once

#include "configs/values/field.hpp"

namespace collsim {

/// Keys of `node:`, for the GPU model that `name` names; `gpu` is among them, in its own spelling.
YamlTree gpu_preset(const Field& name);
/// Keys of `cluster:`, for the machine that `name` names.
YamlTree node_preset(const Field& name);

}  // namespace collsim
