#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "configs/document/diagnostic.hpp"
#include "configs/document/yaml_node.hpp"

namespace collsim {

/// A value, with the name and the place that a message about it needs.
class Field {
 public:
  Field(std::string name, YamlTree value, Location where);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const YamlTree& tree() const { return value_; }
  [[nodiscard]] const Location& where() const { return where_; }
  [[nodiscard]] bool is_scalar() const { return value_->kind == YamlNode::Kind::scalar; }
  [[nodiscard]] bool is_list() const { return value_->kind == YamlNode::Kind::list; }

  /// A scalar's text, trimmed. Refuses anything else.
  [[nodiscard]] std::string_view text() const;
  /// A list's items. A lone value is a list of one, and no value a list of none.
  [[nodiscard]] std::vector<Field> items() const;

  [[noreturn]] void refuse(std::string problem, std::string hint) const;
  /// Says "'name' must be `wanted`, not 'value'".
  [[noreturn]] void must_be(std::string_view wanted, std::string hint) const;

 private:
  std::string name_;
  YamlTree value_;
  Location where_;
};

/// A mapping with known keys only. They are checked first, so that a misspelt key is reported as
/// such and not as a missing one.
class Section : public Field {
 public:
  Section(const Field& field, const Words& known);

  [[nodiscard]] bool has(std::string_view key) const { return tree()->find(key) != nullptr; }
  [[nodiscard]] std::optional<Field> find(std::string_view key) const;
  /// Refuses a missing key, showing `example` as its value.
  [[nodiscard]] Field need(std::string_view key, std::string_view example) const;
  /// The one of `keys` that is there. Refuses none and several.
  [[nodiscard]] Field one_of(const Words& keys) const;
  /// Refuses any of `keys`, as not applying to `what`.
  void forbid(const Words& keys, std::string_view what, const std::string& hint) const;

  /// Sets `target` to what `reader` makes of the key's value, if the key is there.
  template <typename Target, typename Reader, typename... Arguments>
  void read(std::string_view key, Target& target, Reader reader, const Arguments&... more) const {
    if (const auto field = find(key)) target = reader(*field, more...);
  }
};

/// Another name that users know something by.
struct Synonym {
  std::string_view other;
  std::string_view name;
};

/// The position in `names` of the field's value, in any spelling.
std::size_t read_position(const Field& field, std::span<const std::string_view> names,
                          const std::vector<Synonym>& synonyms = {});

/// `names` are in the order of the enumerators.
template <typename Enum>
Enum read_choice(const Field& field, std::span<const std::string_view> names,
                 const std::vector<Synonym>& synonyms = {}) {
  return static_cast<Enum>(read_position(field, names, synonyms));
}

bool read_boolean(const Field& field);

}  // namespace collsim
