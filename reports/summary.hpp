#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "topologies/cluster.hpp"

namespace collsim {

/// "1,024"
std::string with_commas(std::int64_t count);
/// "1 GPU", "1,024 GPUs", "2 switches"
std::string counted(std::int64_t count, std::string_view one, std::string_view many = {});

/// A line of a summary, with its text in the second column. An empty label continues the last.
std::string summary_line(std::string_view label, std::string_view text);

/// "256 h100 GPUs in 32 nodes, fat_tree, adaptive routing"
std::string cluster_in_brief(const Cluster& cluster);
/// "node3.nic2", for a link of that NIC.
std::optional<std::string> nic_name(const Cluster& cluster, LinkId link);
std::string_view routing_name(Routing routing);

/// With each character that could steer a terminal spelt as JSON would: "\u001b". Line ends and
/// tabs stay.
std::string without_controls(std::string_view text);

}  // namespace collsim
