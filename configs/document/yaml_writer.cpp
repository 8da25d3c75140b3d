#include "configs/document/yaml_writer.hpp"

#include <yaml-cpp/emitter.h>

#include <algorithm>

namespace collsim {
namespace {

constexpr std::size_t widest_yaml_line = 80;

void emit_text(YAML::Emitter& out, const std::string& text) {
  // The emitter would leave some text bare that a text file does not keep, such as a no-break
  // space.
  const auto is_harmless = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view{" _./+-%"}.find(char(letter)) != std::string::npos;
  };
  if (text.size() > widest_yaml_line || text.starts_with("--") || text.starts_with('.') ||
      text.ends_with('-') || !std::ranges::all_of(text, is_harmless))
    out << YAML::DoubleQuoted;
  out << text;
}

/// Lists of scalars, and short mappings that hold no other.
bool fits_one_line(const YamlTree& tree) {
  const auto is_scalar = [](const YamlTree& part) {
    return part->items.empty() && part->entries.empty();
  };
  if (tree->entries.empty()) return std::ranges::all_of(tree->items, is_scalar);
  const auto is_flat = [](const YamlTree& part) {
    return part->entries.empty() && fits_one_line(part);
  };
  return std::ranges::all_of(tree->entries, is_flat, &YamlEntry::value) &&
         to_yaml_line(tree).size() <= widest_yaml_line;
}

void emit(YAML::Emitter& out, const YamlTree& tree, bool in_one_line) {
  if (tree->kind == YamlNode::Kind::null) return void(out << YAML::LowerNull << YAML::Null);
  if (tree->kind == YamlNode::Kind::scalar) return emit_text(out, tree->text);
  const bool is_list = tree->kind == YamlNode::Kind::list;
  out << (in_one_line ? YAML::Flow : YAML::Block) << (is_list ? YAML::BeginSeq : YAML::BeginMap);
  for (const YamlTree& item : tree->items) emit(out, item, in_one_line || fits_one_line(item));
  for (const YamlEntry& entry : tree->entries) {
    emit_text(out, entry.key);
    emit(out, entry.value, in_one_line || fits_one_line(entry.value));
  }
  out << (is_list ? YAML::EndSeq : YAML::EndMap);
}

std::string emitted(const YamlTree& tree, bool in_one_line) {
  YAML::Emitter out;
  emit(out, tree, in_one_line);
  return out.c_str();
}

}  // namespace

std::string to_yaml(const YamlTree& tree) { return emitted(tree, false) + '\n'; }

std::string to_yaml_line(const YamlTree& tree) { return emitted(tree, true); }

}  // namespace collsim
