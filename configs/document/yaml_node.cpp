#include "configs/document/yaml_node.hpp"

#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <array>
#include <utility>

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

const Location& YamlEntry::value_location() const {
  return value->kind == YamlNode::Kind::scalar ? value->where : where;
}

const YamlEntry* YamlNode::find(std::string_view key) const {
  const auto wanted = plain_key(key);
  const auto found = std::ranges::find_if(
      entries, [&](const YamlEntry& entry) { return plain_key(entry.key) == wanted; });
  return found == entries.end() ? nullptr : &*found;
}

void YamlNode::put(YamlEntry entry) {
  if (const auto* old = find(entry.key)) {
    entries[old - entries.data()] = std::move(entry);
  } else {
    entries.push_back(std::move(entry));
  }
}

YamlTree as_tree(YamlNode node) { return std::make_shared<const YamlNode>(std::move(node)); }

YamlTree scalar_tree(std::string text, Location where) {
  return as_tree(
      {.kind = YamlNode::Kind::scalar, .where = std::move(where), .text = std::move(text)});
}

YamlTree descendant(YamlTree tree, std::string_view key) {
  for (const auto step : split_at(key, '.')) {
    const auto* entry = tree->find(step);
    if (entry == nullptr) return nullptr;
    tree = entry->value;
  }
  return tree;
}

YamlTree overlaid(const YamlTree& base, const YamlTree& top) {
  if (base->kind != YamlNode::Kind::mapping || top->kind != YamlNode::Kind::mapping) return top;
  YamlNode both = *top;
  for (const auto& below : base->entries) {
    const auto* above = top->find(below.key);
    both.put(above == nullptr
                 ? below
                 : YamlEntry{above->key, above->where, overlaid(below.value, above->value)});
  }
  return as_tree(std::move(both));
}

YamlTree in_long_form(std::string_view key, const YamlTree& value) {
  static constexpr auto short_forms = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"node", "preset"},
      {"model", "preset"},
      {"parallelism", "rest"},
      {"framework", "like"},
      {"mtbf", "preset"},
      {"library", "name"},
      {"switches", "name"},
      {"prices", "file"},
      {"jitter", "mean"},
      {"delay", "mean"},
      {"pause", "mean"},
  });
  if (value->kind != YamlNode::Kind::scalar) return value;
  for (const auto& [outer, inner] : short_forms) {
    if (plain_key(key) != outer) continue;
    YamlNode mapping{.kind = YamlNode::Kind::mapping, .where = value->where};
    mapping.put({std::string{inner}, value->where, value});
    return as_tree(std::move(mapping));
  }
  return value;
}

std::string to_yaml(const YamlTree& tree) { return emitted(tree, false) + '\n'; }

std::string to_yaml_line(const YamlTree& tree) { return emitted(tree, true); }

}  // namespace collsim
