#include "reports/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>
#include <charconv>
#include <cstring>

namespace collsim {
namespace {

/// A spreadsheet would run it as a formula, or read a number, date or time into it, as with "2:1".
bool tempts_spreadsheet(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return false;
  double number = 0;
  const char* const end = text.data() + text.size();
  return std::string_view{"=+-@"}.find(text[first]) != std::string_view::npos ||
         text.find_first_not_of("0123456789:/-.") == std::string_view::npos ||
         std::from_chars(text.data() + first, end, number).ptr == end ||
         boost::iequals(text, "true") || boost::iequals(text, "false");
}

template <typename Integer>
Integer integer_at(const std::byte* element) {
  Integer value = 0;
  std::memcpy(&value, element, sizeof value);
  return value;
}

ElementValue element_value(DataType type, const std::byte* element) {
  if (type == DataType::int64) return integer_at<std::int64_t>(element);
  if (type == DataType::uint64) return integer_at<std::uint64_t>(element);
  double value = 0;
  decode(type, element, 1, &value);
  if (is_integer(type)) return static_cast<std::int64_t>(value);
  return value;
}

}  // namespace

std::string with_commas(std::int64_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string list_in_words(const std::vector<std::string>& names) {
  if (names.size() == 1) return names.front();
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::string counted(std::int64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return with_commas(count) + (many.empty() ? fmt::format(" {}s", one) : fmt::format(" {}", many));
}

std::string summary_line(std::string_view label, std::string_view text) {
  return fmt::format("  {:<18}{}\n", label, text);
}

std::string cluster_in_brief(const Cluster& cluster) {
  auto text =
      counted(cluster.gpus(), cluster.gpu_model.empty() ? "GPU" : cluster.gpu_model + " GPU");
  if (cluster.nodes.size() != cluster.gpus()) {
    text += " in " + counted(std::ssize(cluster.nodes), "node");
  }
  if (!cluster.network.empty()) text += ", " + cluster.network;
  if (cluster.planes > 1) text += fmt::format(" in {} planes", cluster.planes);
  return fmt::format("{}, {} routing", text, routing_name(cluster.routing));
}

std::optional<std::string> nic_name(const Cluster& cluster, LinkId link) {
  const VertexId end = cluster.cable_of(link).a;
  if (cluster.vertices[end].role == Role::shared_nic) return cluster.name(end);
  if (!cluster.is_gpu(end)) return std::nullopt;
  const Node& node = cluster.node(end);
  const auto nic = std::ranges::find_if(
      node.nics, [&](const Nic& one) { return link / 2 - one.cable < cluster.planes; });
  if (nic == node.nics.end()) return std::nullopt;
  return fmt::format("{}.nic{}", node.name, nic - node.nics.begin());
}

std::string_view routing_name(Routing routing) { return routing_names.at(std::size_t(routing)); }

std::string without_controls(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(text[index]); };
    // U+0080 to U+009F are controls too.
    const bool is_c1 = byte(at) == 0xC2 && at + 1 < text.size() && (byte(at + 1) & 0xE0U) == 0x80;
    if (is_c1 || (std::iscntrl(byte(at)) != 0 && text[at] != '\n' && text[at] != '\t')) {
      safe += fmt::format("\\u{:04x}", byte(is_c1 ? ++at : at));
    } else {
      safe += text[at];
    }
  }
  return safe;
}

std::string csv_text(std::string_view text) {
  std::string cell = tempts_spreadsheet(text) ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell.find_first_of(",;\"\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

std::vector<ElementValue> element_values(DataType type, std::span<const std::byte> elements) {
  std::vector<ElementValue> values;
  for (std::size_t at = 0; at < elements.size(); at += width_of(type)) {
    values.push_back(element_value(type, &elements[at]));
  }
  return values;
}

std::string_view version() { return COLLSIM_VERSION; }

}  // namespace collsim
