// Every key of a scenario, by the mapping that holds it. After a change, run ./dev generate.
#pragma once

#include <array>

#include "configs/keys/key.hpp"

namespace collsim::keys {

// Names to choose from, in the order of their enumerators.
inline constexpr auto distribution_names = std::to_array<std::string_view>(
    {"constant", "exponential", "normal", "log_normal", "uniform", "pareto", "samples"});
inline constexpr auto routing_names = std::to_array<std::string_view>({"ecmp", "adaptive"});
inline constexpr auto interconnect_names =
    std::to_array<std::string_view>({"switch", "mesh", "pcie"});
inline constexpr auto pcie_path_names = std::to_array<std::string_view>({"switch", "root"});
inline constexpr auto network_type_names =
    std::to_array<std::string_view>({"single_switch", "leaf_spine", "fat_tree", "rail_optimized",
                                     "rail_only", "dragonfly", "torus", "full_mesh"});
inline constexpr auto library_names = std::to_array<std::string_view>({"ideal", "nccl"});
inline constexpr auto input_names =
    std::to_array<std::string_view>({"random", "sequential", "ones"});
inline constexpr auto placement_names =
    std::to_array<std::string_view>({"packed", "spread", "random"});
inline constexpr auto schedule_names =
    std::to_array<std::string_view>({"1f1b", "zero_bubble", "dualpipe"});
inline constexpr auto dispatch_names = std::to_array<std::string_view>({"all_to_all", "deepep"});
inline constexpr auto axis_names =
    std::to_array<std::string_view>({"tensor", "context", "data", "pipeline"});
inline constexpr auto auto_name = std::to_array<std::string_view>({"auto"});
inline constexpr auto training_type_names =
    std::to_array<std::string_view>({"bf16", "fp16", "fp8", "fp32"});
inline constexpr auto protocol_choices =
    std::to_array<std::string_view>({"auto", "ll", "ll128", "simple"});

// cluster_keys.cpp
extern const KeyTable distribution, cluster, network_switch, link, node, nvlink, pcie, network,
    sites, tier, uplink, sharp;

// library_keys.cpp
extern const KeyTable library, nccl_gpu, gpu_protocol, tree_ceiling, ceiling, nvls, sharp_cost,
    tuner, nccl_network, network_protocol, network_send, size_step;

// workload_keys.cpp
extern const KeyTable scenario, collective, algorithm_file, flow, step, group, trace, job, fault,
    drawn_subject, traffic, factor;

// training_keys.cpp
extern const KeyTable training, parallelism, layer_time, model, latent, compute, tflops, framework,
    overlap;

// study_keys.cpp
extern const KeyTable range, named_value, plan, price_list, price, campaign, mtbf, checkpoint;

}  // namespace collsim::keys
