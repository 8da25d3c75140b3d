#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "configs/document/diagnostic.hpp"

namespace collsim {

struct YamlNode;
/// Nodes never change, so aliases and copies of a document share them.
using YamlTree = std::shared_ptr<const YamlNode>;

struct YamlEntry {
  std::string key;  // as written
  Location where;   // of the key
  YamlTree value;

  /// What a message about the value points at: a scalar itself, otherwise its key.
  [[nodiscard]] const Location& value_location() const;
};

struct YamlNode {
  enum class Kind : std::uint8_t { null, scalar, list, mapping };

  Kind kind = Kind::null;
  Location where;
  std::string text;                // of a scalar
  std::vector<YamlTree> items;     // of a list
  std::vector<YamlEntry> entries;  // of a mapping, in order; no two spell the same key

  /// The entry for `key` in any spelling, or null.
  [[nodiscard]] const YamlEntry* find(std::string_view key) const;
  /// Replaces the entry with the same key, or adds one.
  void put(YamlEntry entry);
};

YamlTree as_tree(YamlNode node);
YamlTree scalar_tree(std::string text, Location where);

/// What stands at a key such as "gpu.ll.startup" in nested mappings, or null.
YamlTree descendant(YamlTree tree, std::string_view key);

/// `top`, with whatever it leaves out taken from `base`, at every depth of mappings.
YamlTree overlaid(const YamlTree& base, const YamlTree& top);

/// Some keys take a scalar as short for a mapping: `node: dgx-h100` is `node: {preset: dgx-h100}`.
/// Gives that mapping, or else `value` as it is.
YamlTree in_long_form(std::string_view key, const YamlTree& value);

/// YAML that reads back as the same tree, with keys in their order. A document's root holds its
/// included cluster, so the text stands alone. Comments are not kept, and aliases are written out.
std::string to_yaml(const YamlTree& tree);
/// The same on one line, without a line end.
std::string to_yaml_line(const YamlTree& tree);

inline constexpr std::size_t deepest_nesting = 64;

[[noreturn]] void refuse_nesting(const Location& where);

/// One YAML or JSON document, with aliases and `<<` merges resolved. `start` is its first
/// character; where that has no line, every node is placed at `start`.
YamlTree parse_yaml(std::string_view text, const Location& start);

}  // namespace collsim
