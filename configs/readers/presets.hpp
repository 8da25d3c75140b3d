#pragma once

#include "configs/values/field.hpp"
#include "sim/libraries/nccl/error_ranges.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

struct Preset {
  std::string name;
  YamlTree keys;
};

/// Refuses a name that is not in the folder.
Preset find_preset(std::string_view folder, const Field& name);

/// By its path below configs/presets, without ".yaml".
YamlTree lone_preset(const char* name);
/// Of a folder below configs/presets, as "nodes/".
Words preset_names(std::string_view folder);

/// Keys of `node:`, for the GPU model that `name` names; `gpu` is among them, in its own spelling.
YamlTree gpu_preset(const Field& name);
/// Keys of `cluster:`, for the machine that `name` names.
YamlTree node_preset(const Field& name);

/// Keys of `training.model`, for the transformer that `name` names.
YamlTree model_preset(const Field& name);

/// Keys of `training.gpu`, for the GPU model that `name` names.
YamlTree compute_preset(const Field& name);
/// Keys of `training.framework`.
YamlTree framework_preset(const Field& name);
/// Keys of `campaign.mtbf`.
YamlTree mtbf_preset(const Field& name);

/// Keys of `library.gpu`, for the GPU model that `name` names.
YamlTree nccl_gpu_preset(const Field& name);

/// Keys of `library.network`, for the transport that `name` names.
YamlTree nccl_transport_preset(const Field& name);

/// Keys of `prices:`.
YamlTree prices_preset();

/// The defaults of `library:` on a cluster: `network`, and `gpu` if it has a GPU model.
YamlTree nccl_preset(const Cluster& cluster);

/// How far real clusters lie from a predicted collective, or from a "dense" or "experts" step.
const ErrorRanges& error_ranges();
ErrorRange training_range(std::string_view kind);

}  // namespace collsim
