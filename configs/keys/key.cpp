#include "configs/keys/key.hpp"

namespace collsim {

ValueType operator|(ValueType one, const ValueType& other) {
  one.json_types.insert(one.json_types.end(), other.json_types.begin(), other.json_types.end());
  one.names.insert(one.names.end(), other.names.begin(), other.names.end());
  one.mappings.insert(one.mappings.end(), other.mappings.begin(), other.mappings.end());
  if (one.presets.empty()) one.presets = other.presets;
  one.repeats = one.repeats || other.repeats;
  one.has_own_keys = one.has_own_keys || other.has_own_keys;
  return one;
}

KeyTable::KeyTable(std::string_view name, const std::vector<Key>& keys,
                   const std::vector<const KeyTable*>& parts)
    : name_{name} {
  for (const Key& key : keys) add(key);
  for (const KeyTable* part : parts) {
    for (const Key& key : part->keys()) add(key);
  }
}

void KeyTable::add(const Key& key) {
  keys_.push_back(key);
  names_.push_back(key.name);
}

}  // namespace collsim
