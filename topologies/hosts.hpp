#pragma once

#include <span>
#include <string>

#include "topologies/blueprint.hpp"

// The inside of a host, which generated and explicit clusters share.

namespace collsim {

/// Gives the cluster what all its hosts have in common.
void describe_hosts(Cluster& cluster, const NodeSpec& node);

/// Between two devices of a host, before a library's own losses.
Bandwidth pcie_bandwidth(const PcieSpec& pcie);

/// A NIC's cable, slowed to what PCIe can feed it where a host has `nics` of them.
LinkSpec behind_pcie(LinkSpec cable, const NodeSpec& node, std::int64_t nics);

/// A node and its GPUs, "NAME.gpu0" and so on. All nodes are added before any switch.
void add_host(Cluster& cluster, std::string name, int gpus, std::uint32_t domain);

/// The cables that `join_by_nvlink` adds; a double, so that it cannot overflow.
double nvlink_cables(const NodeSpec& node, double gpus);

/// Throws InvalidConfig where the node does not say how fast its NVLink is.
void require_nvlink_speed(const NodeSpec& node);

/// Wires the GPUs of one domain. A switch, if they need one, is named by `number`.
void join_by_nvlink(Cluster& cluster, const NodeSpec& node, std::span<const VertexId> gpus,
                    std::int64_t number);

/// The GPU beside NIC `rail`, where a node's `nics` are spread evenly over its GPUs.
VertexId gpu_beside_nic(const Node& node, std::int64_t rail, std::int64_t nics);

/// The vertex of a NIC that several GPUs share, joined to each by PCIe of the NIC's own speed.
VertexId add_shared_nic(Cluster& cluster, const Node& node, int rail, int nics, Bandwidth speed);

}  // namespace collsim
