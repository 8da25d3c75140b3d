#include "configs/document/yaml_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "configs/document/spelling.hpp"

namespace collsim {
namespace {

constexpr std::size_t widest_yaml_line = 100;

/// Whether the text means itself without quotes, wherever it stands.
bool is_plain_yaml(std::string_view text) {
  const auto is_alnum = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  const auto is_harmless = [&](char letter) {
    return is_alnum(letter) || std::string_view{" _./+-%"}.find(letter) != std::string::npos;
  };
  const auto unsigned_text = text.substr(text.starts_with('-') ? 1 : 0);
  return !unsigned_text.empty() && is_alnum(unsigned_text.front()) && text.back() != ' ' &&
         std::ranges::all_of(text, is_harmless) && lower_case(text) != "null";
}

std::string yaml_scalar(std::string_view text) {
  if (is_plain_yaml(text)) return std::string{text};
  // The last two would not survive the reading of a text file.
  static constexpr auto escapes =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"\"", "\\\""},
                                                                    {"\\", "\\\\"},
                                                                    {"\n", "\\n"},
                                                                    {"\u00A0", "\\u00A0"},
                                                                    {"\uFEFF", "\\uFEFF"}});
  std::string quoted = "\"";
  while (!text.empty()) {
    const auto* escape =
        std::ranges::find_if(escapes, [&](const auto& one) { return text.starts_with(one.first); });
    const auto byte = static_cast<unsigned char>(text.front());
    if (escape != escapes.end()) {
      quoted += escape->second;
    } else if (std::iscntrl(byte) != 0) {
      quoted += fmt::format("\\x{:02X}", byte);
    } else {
      quoted += text.front();
    }
    text.remove_prefix(escape != escapes.end() ? escape->first.size() : 1);
  }
  return quoted + '"';
}

std::string in_one_line(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::null) return "null";
  if (node.kind == YamlNode::Kind::scalar) return yaml_scalar(node.text);
  std::string text;
  const auto add = [&](const std::string& part) { text += text.empty() ? part : ", " + part; };
  for (const auto& item : node.items) add(in_one_line(*item));
  for (const auto& entry : node.entries) {
    add(yaml_scalar(entry.key) + ": " + in_one_line(*entry.value));
  }
  return node.kind == YamlNode::Kind::list ? "[" + text + "]" : "{" + text + "}";
}

bool holds_no_mapping(const YamlNode& node) {
  const auto is_flat = [](const YamlTree& part) {
    return part->entries.empty() && holds_no_mapping(*part);
  };
  return std::ranges::all_of(node.items, is_flat) &&
         std::ranges::all_of(node.entries, is_flat, &YamlEntry::value);
}

void write_block(const YamlNode& node, const std::string& indent, std::string& text);

/// `head` is a key with its colon, or a dash.
void write_value(const std::string& head, const YamlNode& value, const std::string& indent,
                 std::string& text) {
  if (holds_no_mapping(value)) {
    const auto line = fmt::format("{}{} {}\n", indent, head, in_one_line(value));
    const bool only_scalars =
        value.entries.empty() &&
        std::ranges::all_of(value.items, [](const auto& item) { return item->items.empty(); });
    if (only_scalars || line.size() <= widest_yaml_line) {
      text += line;
      return;
    }
  }
  if (head != "-") text += indent + head + '\n';
  const auto start = text.size();
  write_block(value, indent + "  ", text);
  if (head == "-") text[start + indent.size()] = '-';
}

void write_block(const YamlNode& node, const std::string& indent, std::string& text) {
  for (const auto& item : node.items) write_value("-", *item, indent, text);
  for (const auto& entry : node.entries) {
    write_value(yaml_scalar(entry.key) + ':', *entry.value, indent, text);
  }
}

}  // namespace

std::string to_yaml(const YamlTree& tree) {
  std::string text;
  write_block(*tree, "", text);
  return text.empty() ? in_one_line(*tree) + '\n' : text;
}

std::string to_yaml_line(const YamlTree& tree) { return in_one_line(*tree); }

}  // namespace collsim
