#include "configs/document/yaml_node.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "configs/document/spelling.hpp"

namespace collsim {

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

}  // namespace collsim
