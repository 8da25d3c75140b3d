#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topologies/distribution.hpp"
#include "topologies/units.hpp"

namespace collsim {

/// A GPU or a switch. GPUs come first, so a GPU's id is its number in the cluster.
using VertexId = std::uint32_t;
using CableId = std::uint32_t;
/// One direction of a cable: twice its id from `a` to `b`, and one more back.
using LinkId = std::uint32_t;

enum class Role : std::uint8_t {
  gpu,
  shared_nic,  // a vertex only where several GPUs share it; otherwise a NIC is its cable
  nvswitch,    // all the switch chips of one NVLink domain, or the PCIe of a host without NVLink
  leaf,
  spine,
  core,  // every tier above the spines
};

struct Vertex {
  std::string name;
  Role role = Role::gpu;
  bool reduces = false;  // a SHARP switch of the network
};

enum class Medium : std::uint8_t { nvlink, pcie, network };

struct LinkSpec {
  Bandwidth bandwidth;
  Duration latency{};
  Distribution jitter;
  double loss = 0;  // of packets

  friend auto operator<=>(const LinkSpec&, const LinkSpec&) = default;
};

/// Full duplex, with the same figures each way.
struct Cable {
  VertexId a = 0;
  VertexId b = 0;
  Medium medium = Medium::network;
  LinkSpec spec;
};

struct Nic {
  VertexId gpu = 0;  // the nearest
  /// The first of one a plane. End `a` is that GPU or a shared NIC, and `b` a switch.
  CableId cable = 0;
};

/// A host. In an explicit cluster each GPU is a node of its own, without NICs.
struct Node {
  std::string name;
  std::vector<VertexId> gpus;
  std::vector<Nic> nics;     // by rail; none where nodes are wired straight to each other
  std::uint32_t domain = 0;  // GPUs of one NVLink domain use NVLink alone
};

/// What the switches that reduce can do.
struct SharpSpec {
  Bandwidth bandwidth = unlimited;  // at which one takes in each child's data
  Duration latency{};
  int trees = std::numeric_limits<int>::max();  // that one holds at once
  /// By name. Where none are listed, the library decides.
  std::vector<std::string> types;
  std::vector<std::string> reductions;
  bool by_default = true;  // whether `auto` may use them without being asked to
};

/// What the hosts' PCIe means for the rest.
struct HostPcie {
  Bandwidth to_network;     // the most that one GPU's or NIC's link carries; zero if unknown
  bool joins_gpus = false;  // in place of NVLink
  bool has_switched_groups = false;  // whose GPUs can each give one peer all their NVLink
};

/// PFC or credits, without congestion control.
struct Lossless {
  Bytes buffer;                 // of one switch
  std::optional<Bytes> window;  // of one connection, in place of the library's
};

enum class LossRecovery : std::uint8_t { go_back_n, selective };
inline constexpr Bytes packet_size{4096};

enum class Routing : std::uint8_t { ecmp, adaptive, spray };
inline constexpr auto routing_names =
    std::to_array<std::string_view>({"ecmp", "adaptive", "spray"});
enum class Transport : std::uint8_t { infiniband, roce, efa, slingshot };
inline constexpr auto transport_names =
    std::to_array<std::string_view>({"infiniband", "roce", "efa", "slingshot"});

/// The hardware, immutable once built and shared between runs.
struct Cluster {
  std::vector<Vertex> vertices;
  std::vector<Cable> cables;
  std::vector<Node> nodes;
  std::vector<std::uint32_t> node_of;  // by GPU
  Routing routing = Routing::ecmp;
  std::optional<Lossless> lossless;
  LossRecovery loss_recovery = LossRecovery::go_back_n;
  std::uint32_t planes = 1;
  int sites = 1;
  Bandwidth between_sites = unlimited;
  bool fails_over = false;  // a GPU that is cut off from the network goes through its neighbours
  Transport transport = Transport::infiniband;
  SharpSpec sharp;
  HostPcie pcie;
  std::string network;    // its type, where it is generated
  std::string gpu_model;  // empty for a plain GPU
  std::string switch_model;
  std::string nic_model;
  /// How fast a GPU adds a message that it receives to what it holds.
  Bandwidth reduce_bandwidth = unlimited;

  [[nodiscard]] VertexId gpus() const { return static_cast<VertexId>(node_of.size()); }
  [[nodiscard]] bool is_gpu(VertexId vertex) const { return vertex < gpus(); }
  [[nodiscard]] const Node& node(VertexId gpu) const { return nodes[node_of[gpu]]; }
  [[nodiscard]] const std::string& name(VertexId vertex) const { return vertices[vertex].name; }

  [[nodiscard]] LinkId links() const { return static_cast<LinkId>(2 * cables.size()); }
  [[nodiscard]] const Cable& cable_of(LinkId link) const { return cables[link / 2]; }
  [[nodiscard]] VertexId source(LinkId link) const {
    return link % 2 == 0 ? cable_of(link).a : cable_of(link).b;
  }
  [[nodiscard]] VertexId target(LinkId link) const { return source(link ^ 1U); }
  /// Whether it leaves a switch of the network.
  [[nodiscard]] bool queues_for(LinkId link) const {
    return vertices[source(link)].role >= Role::leaf;
  }
};

constexpr LinkId forward(CableId cable) { return 2 * cable; }
constexpr LinkId reverse(LinkId link) { return link ^ 1U; }

}  // namespace collsim
