#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernels/element.hpp"
#include "topologies/cluster.hpp"

namespace collsim {

/// "1,024"
std::string with_commas(std::int64_t count);
/// "a, b and c". There must be a name.
std::string list_in_words(const std::vector<std::string>& names);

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

/// A CSV cell that a spreadsheet keeps as text.
std::string csv_text(std::string_view text);

/// Holds an element of any type exactly.
using ElementValue = std::variant<std::int64_t, std::uint64_t, double>;

std::vector<ElementValue> element_values(DataType type, std::span<const std::byte> elements);

/// "0.1.0"
std::string_view version();

}  // namespace collsim
