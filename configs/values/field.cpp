#include "configs/values/field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace collsim {

Field::Field(std::string name, YamlTree value, Location where)
    : name_{std::move(name)}, value_{std::move(value)}, where_{std::move(where)} {}

std::string_view Field::text() const {
  if (!is_scalar()) must_be("a single value", fmt::format("write '{}: value'", name_));
  return trimmed(value_->text);
}

std::vector<Field> Field::items() const {
  if (value_->kind == YamlNode::Kind::null) return {};
  if (!is_list()) return {*this};
  std::vector<Field> all;
  all.reserve(value_->items.size());
  for (const auto& item : value_->items) all.emplace_back(name_, item, item->where);
  return all;
}

void Field::refuse(std::string problem, std::string hint) const {
  throw BadInput{where_, std::move(problem), std::move(hint)};
}

void Field::must_be(std::string_view wanted, std::string hint) const {
  std::string found;
  switch (value_->kind) {
    case YamlNode::Kind::null: found = "empty"; break;
    case YamlNode::Kind::scalar: found = in_quotes(value_->text); break;
    case YamlNode::Kind::list: found = fmt::format("a list of {}", value_->items.size()); break;
    case YamlNode::Kind::mapping: found = "a mapping"; break;
  }
  refuse(fmt::format("'{}' must be {}, not {}", name_, wanted, found), std::move(hint));
}

Section::Section(const Field& field, const Words& known)
    : Field{field.name(), in_long_form(field.name(), field.tree()), field.where()} {
  if (tree()->kind != YamlNode::Kind::mapping) must_be("a mapping", suggestion({}, known));
  for (const auto& entry : tree()->entries) {
    const auto key = plain_key(entry.key);
    if (std::ranges::none_of(known, [&](auto word) { return plain_key(word) == key; })) {
      throw BadInput{entry.where, fmt::format("unknown key {} in {}", in_quotes(entry.key), name()),
                     entry.key.find(':') == std::string::npos ? suggestion(entry.key, known)
                                                              : "put a space after the colon"};
    }
  }
}

std::optional<Field> Section::find(std::string_view key) const {
  const auto* entry = tree()->find(key);
  if (entry == nullptr) return std::nullopt;
  return Field{std::string{key}, entry->value, entry->value_location()};
}

Field Section::need(std::string_view key, std::string_view example) const {
  if (auto field = find(key)) return *std::move(field);
  refuse(fmt::format("'{}' is missing from {}", key, name()),
         fmt::format("add, for example, '{}: {}'", key, example));
}

Field Section::one_of(const Words& keys) const {
  std::optional<Field> found;
  for (const auto key : keys) {
    auto field = find(key);
    if (!field) continue;
    if (found) {
      field->refuse(fmt::format("'{}' and '{}' cannot go together", found->name(), key),
                    "keep one of them");
    }
    found = std::move(field);
  }
  if (!found) refuse(fmt::format("a key is missing from {}", name()), suggestion({}, keys));
  return *std::move(found);
}

void Section::forbid(const Words& keys, std::string_view what, const std::string& hint) const {
  for (const auto key : keys) {
    if (const auto* entry = tree()->find(key)) {
      throw BadInput{entry->where, fmt::format("'{}' does not apply to {}", key, what), hint};
    }
  }
}

std::size_t read_position(const Field& field, std::span<const std::string_view> names,
                          const std::vector<Synonym>& synonyms) {
  if (!field.is_scalar()) field.must_be("a name", suggestion({}, names));
  auto wanted = plain_spelling(field.text());
  for (const auto& [other, name] : synonyms) {
    if (plain_spelling(other) == wanted) wanted = plain_spelling(name);
  }
  for (std::size_t position = 0; position < names.size(); ++position) {
    if (plain_spelling(names[position]) == wanted) return position;
  }
  field.refuse(fmt::format("unknown {} {}", field.name(), in_quotes(field.text())),
               suggestion(field.text(), names));
}

bool read_boolean(const Field& field) {
  const auto word = lower_case(field.text());
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  field.must_be("true or false", "yes, no, on and off work too");
}

}  // namespace collsim
