#pragma once

#include <map>
#include <set>

#include "configs/document/yaml_node.hpp"

namespace collsim {

/// Turns another tool's settings into collsim's keys, by the rules in configs/presets/importers.
struct Translation {
  YamlTree rules;
  Location file;
  std::map<std::string, YamlTree> settings;
  std::set<std::string> read;  // the names that a formula has asked for

  /// A setting, or else its default.
  YamlTree value_of(const std::string& name);
  /// `form`, with each formula's value in its place. A key that gets none is left out.
  YamlTree filled(const YamlTree& form);
  /// `layer` for each of the model's layers, or null where none has a key of its own.
  YamlTree filled_pattern(const YamlTree& layer);
  /// The sentences of a section whose formulas are true.
  std::vector<std::string> notes(std::string_view section);
  /// Throws BadInput with the first of those sentences, and the rules' `hint`.
  void refuse(std::string_view section);
  /// The settings that are on and match a pattern in `section`, but are neither read nor harmless.
  [[nodiscard]] std::vector<std::string> unread(std::string_view section) const;
};

}  // namespace collsim
