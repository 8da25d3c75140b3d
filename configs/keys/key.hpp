#pragma once

#include "configs/document/diagnostic.hpp"

namespace collsim {

class KeyTable;

/// The forms that a key's value may take. Units and ranges are left to its reader.
struct ValueType {
  Words json_types;          // of plain values
  Words names;               // to choose from
  std::string_view presets;  // a folder, whose files are names too
  std::vector<const KeyTable*> mappings;
  bool repeats = false;       // a list of such values will do too
  bool has_own_keys = false;  // it is a mapping from the user's keys to such values
};

ValueType operator|(ValueType one, const ValueType& other);

// For the declarations to read as a list.
namespace value_types {

inline ValueType quantity() { return {{"string", "number"}}; }
inline ValueType truth() { return {{"boolean", "string", "integer"}}; }
inline ValueType text() { return {{"string"}}; }
inline ValueType list() { return {{"array"}}; }
inline ValueType parts() { return quantity() | list(); }
inline ValueType anything() { return {{"array", "string", "number", "boolean", "object"}}; }
inline ValueType one_of(std::span<const std::string_view> names) {
  return {.names = {names.begin(), names.end()}};
}
inline ValueType preset(std::string_view folder) { return {.presets = folder}; }
inline ValueType mapping(const KeyTable& keys) { return {.mappings = {&keys}}; }
inline ValueType several(const ValueType& type) { return type | ValueType{.repeats = true}; }
inline ValueType by_name(const ValueType& type) { return type | ValueType{.has_own_keys = true}; }

}  // namespace value_types

/// All that is declared of a key. The hints, the schema and the reference follow from it.
struct Key {
  static constexpr std::string_view required = "required";

  std::string_view name;
  ValueType type;
  std::string_view fallback;  // the default, in words
  std::string_view help;      // Markdown, with links relative to docs/
};

/// The keys of one kind of mapping.
class KeyTable {
 public:
  /// The keys of `parts` follow its own.
  KeyTable(std::string_view name, const std::vector<Key>& keys,
           const std::vector<const KeyTable*>& parts = {});

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] const std::vector<Key>& keys() const { return keys_; }

  /// So that a `Section` can be made from it.
  operator const Words&() const { return names_; }

 protected:
  void add(const Key& key);

 private:
  std::string_view name_;
  std::vector<Key> keys_;
  Words names_;
};

}  // namespace collsim
