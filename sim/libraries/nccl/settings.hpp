#pragma once

#include <optional>

#include "sim/libraries/nccl/error_ranges.hpp"
#include "sim/libraries/protocol.hpp"
#include "sim/schedule/collective.hpp"
#include "topologies/units.hpp"

namespace collsim {

// docs/nccl.md says what each of these figures means, and configs/presets/nccl where it is from.

struct ByNodeCount {
  Bandwidth one_node = unlimited;
  Bandwidth two_nodes = unlimited;
  Bandwidth more_nodes = unlimited;

  [[nodiscard]] Bandwidth on(std::size_t nodes) const {
    if (nodes > 2) return more_nodes;
    return nodes == 2 ? two_nodes : one_node;
  }
};

/// What a protocol costs on a GPU, or on a network, which has only the first two.
struct ProtocolCosts {
  Duration hop_latency{};
  Bandwidth channel_bandwidth = unlimited;
  Duration startup{};
  Duration drift{};
};

struct NvlsCosts {
  int channels = 0;  // none where the GPU has no NVLS
  std::optional<int> channels_on_two_nodes;
  double efficiency = 1;
  Bandwidth bandwidth = unlimited;
  Duration chunk_overhead{};
  Duration startup{};
  Duration startup_per_gpu{};
  Duration drift{};
  Bandwidth two_nodes = unlimited;  // the ceilings of `nvls_tree`
  Bandwidth more_nodes = unlimited;
};

/// The tuner's beliefs about a GPU. They choose an algorithm, and never time one.
struct TunerTable {
  Bandwidth path_bandwidth;
  Duration least_hop{};
  ByNodeCount ll;
  Bandwidth ring_ll128 = unlimited;
  ByNodeCount tree;
  ByNodeCount tree_ll128;
  ByNodeCount nvls_tree;
  Bandwidth older_nvls_tree = unlimited;  // on more than two nodes, before 2.30
  Bandwidth nvls_path_bandwidth = unlimited;
  double nvls_efficiency = 1;
  bool hopper_or_later = false;
  bool corrects_nvls_tree = false;
  bool ll128_in_node = true;
  bool ll128_across_nodes = true;
  bool pxn = true;
  bool pat = true;
};

struct GpuCosts {
  Duration kernel_latency{};
  Duration launch_per_gpu{};
  Duration launch_per_peer{};
  double nvlink_efficiency = 1;
  double mesh_efficiency = 1;
  Duration mesh_hop_latency{};
  Bandwidth copy_bandwidth = unlimited;
  ByProtocol<ProtocolCosts> protocols;
  ByNodeCount tree;
  NvlsCosts nvls;
  Bandwidth sharp_channel_bandwidth = unlimited;
  Duration sharp_chunk_overhead{};
  ProtocolCosts send_recv;
  TunerTable tuner;
};

/// What a message pays from some size on the wire up.
struct SizeStep {
  Bytes from;
  Duration latency{};

  [[nodiscard]] Duration at(double bytes) const {
    return bytes < from.count ? Duration{} : latency;
  }
};

struct NetworkCosts {
  double efficiency = 1;
  ByProtocol<ProtocolCosts> protocols;
  Duration proxy_per_channel{};
  Duration proxy_per_peer{};
  SizeStep fetch;
  SizeStep rendezvous;
  ProtocolCosts send_recv;
  Duration sharp_latency{};
};

inline constexpr int most_nccl_channels = 64;

/// The minor numbers of the versions of NCCL 2 that are modelled.
inline constexpr int oldest_nccl = 18;
inline constexpr int newest_nccl = 32;

/// What NCCL_ALGO or NCCL_PROTO leaves to each operation, where it says anything.
struct Selection {
  std::array<std::optional<EnumSet>, operation_names.size()> by_operation;

  [[nodiscard]] bool covers(Operation op) const {
    return by_operation.at(std::size_t(op)).has_value();
  }
  [[nodiscard]] bool allows(Operation op, auto choice) const {
    return !covers(op) || by_operation.at(std::size_t(op))->test(std::size_t(choice));
  }
};

struct NcclSettings {
  int version = 30;
  Selection algorithms;
  Selection protocols;
  int fewest_channels = 1;
  int most_channels = most_nccl_channels;
  std::optional<bool> sharp;  // where it is not said, the cluster decides
  bool graphs = false;
  bool nvls = true;
  bool pxn = true;
  int queue_pairs = 1;
  int gpus_per_thread = 1;
  ErrorRanges ranges;
  GpuCosts gpu;
  NetworkCosts network;
};

}  // namespace collsim
