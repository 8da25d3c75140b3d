// Every key of a scenario, by the mapping that holds it. After a change, run ./dev generate.
#pragma once

#include <array>

#include "configs/keys/bound_keys.hpp"
#include "sim/engine/faults.hpp"
#include "sim/libraries/nccl/settings.hpp"
#include "sim/workloads/training/training.hpp"
#include "topologies/blueprint.hpp"

namespace collsim::keys {

// Names to choose from, in the order of their enumerators.
inline constexpr auto distribution_names = std::to_array<std::string_view>(
    {"constant", "exponential", "normal", "log_normal", "uniform", "pareto", "samples"});
inline constexpr auto accumulator_names = std::to_array<std::string_view>({"dtype", "fp32"});
inline constexpr auto data_distribution_names =
    std::to_array<std::string_view>({"normal", "uniform"});
inline constexpr auto loss_recovery_names =
    std::to_array<std::string_view>({"go_back_n", "selective"});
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
inline constexpr auto protocol_choices =
    std::to_array<std::string_view>({"auto", "ll", "ll128", "simple"});

inline constexpr int most_parts = 1 << 24;  // within a node, a switch or a domain
inline constexpr int widest_matrix = 1 << 22;
inline constexpr int most_experts = 65'536;
inline constexpr int most_ways = 1 << 20;  // of any parallelism

// cluster_keys.cpp
extern const KeyTable cluster, network_switch, link, nvlink, sites, lossless;
extern const KeysOf<NodeSpec> node;
extern const KeysOf<PcieSpec> pcie;
extern const KeysOf<NetworkSpec> network, tier;
extern const KeysOf<SharpSpec> sharp;

// library_keys.cpp
extern const KeysOf<NcclSettings> library;
extern const KeysOf<GpuCosts> nccl_gpu;
extern const KeysOf<NetworkCosts> nccl_network;

// workload_keys.cpp
extern const KeyTable scenario, algorithm_file, flow, step, group, trace, step_table, job, fault,
    drawn_subject, traffic, factor, drawn_data, bit_flip;
extern const KeysOf<Collective> collective;
extern const KeysOf<RankFault> rank_fault;
extern const KeysOf<LinkFault> link_fault;
extern const KeysOf<Window> fault_window;

// training_keys.cpp
extern const KeyTable parallelism, layer_time, compute, tflops;
extern const KeysOf<Training> training, overlap;
extern const KeysOf<Framework> framework;

// model_keys.cpp
extern const KeyTable model, pattern_item, latent, sparse;
extern const KeysOf<Transformer> whole_model;
extern const KeysOf<Layer> layer;

// study_keys.cpp
inline constexpr auto failing_parts = std::to_array<std::string_view>({"nic", "link", "switch"});
extern const KeyTable range, named_value, each_failure, plan, price_list, ethernet_prices, price,
    campaign, mtbf, checkpoint, fleet, fleet_job;

}  // namespace collsim::keys
