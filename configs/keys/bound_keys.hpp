// Keys that are bound to the members of a struct, and so read themselves.
#pragma once

#include <functional>

#include "configs/keys/key.hpp"
#include "configs/values/distributions.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {

namespace keys {
extern const KeyTable distribution;
}

template <class Target>
class KeysOf;

/// Where a key's value goes. `member` points to a member of `Target`, or finds one.
template <class Target>
class Bound {
 public:
  /// Nowhere: its reader looks it up, because it depends on other keys.
  Bound(ValueType forms) : type{std::move(forms)} {}

  /// The member's type says how it is written.
  template <class Value, class Owner>
  Bound(Value Owner::* member) : type{type_of(static_cast<Value*>(nullptr))} {
    read = [member](const Field& field, Target& target) { assign(field, filled(target.*member)); };
  }

  /// A number in a range.
  template <class Value, class Owner>
  Bound(Value Owner::* member, double least, double most) : type{value_types::quantity()} {
    read = [=](const Field& field, Target& target) {
      auto& number = filled(target.*member);
      using Number = std::decay_t<decltype(number)>;
      if constexpr (std::is_floating_point_v<Number>) {
        number = read_real(field, least, most);
      } else {
        number = static_cast<Number>(read_whole_number(field, least, most));
      }
    };
  }

  /// One of `names`, which are in the order of the enumerators.
  template <class Enum>
  Bound(Enum Target::* member, std::span<const std::string_view> names,
        const std::vector<Synonym>& synonyms)
      : type{value_types::one_of(names)} {
    read = [=](const Field& field, Target& target) {
      target.*member = read_choice<Enum>(field, names, synonyms);
    };
  }

  /// A mapping with keys of its own.
  template <class Member, class Inner>
  Bound(Member member, const KeysOf<Inner>& inner) : type{value_types::mapping(inner)} {
    read = [member, &inner](const Field& field, Target& target) {
      inner.fill({field, inner}, filled(std::invoke(member, target)));
    };
  }

  /// Whatever `reader` makes of it.
  template <class Member, class Value>
  Bound(Member member, ValueType forms, Value (*reader)(const Field&)) : type{std::move(forms)} {
    read = [=](const Field& field, Target& target) { std::invoke(member, target) = reader(field); };
  }

  ValueType type;
  std::function<void(const Field&, Target&)> read;

 private:
  static auto& filled(auto& value) { return value; }
  template <class Value>
  static Value& filled(std::optional<Value>& value) {
    return value ? *value : value.emplace();
  }

  static ValueType type_of(const void* /*quantity*/) { return value_types::quantity(); }
  static ValueType type_of(bool* /*truth*/) { return value_types::truth(); }
  static ValueType type_of(Distribution* /*jitter*/) {
    return value_types::quantity() | value_types::mapping(keys::distribution);
  }
  template <class Value>
  static ValueType type_of(std::optional<Value>* /*value*/) {
    return type_of(static_cast<Value*>(nullptr));
  }

  static void assign(const Field& field, bool& value) { value = read_boolean(field); }
  static void assign(const Field& field, Duration& value) { value = read_time(field); }
  static void assign(const Field& field, Seconds& value) { value = read_time(field); }
  static void assign(const Field& field, Bytes& value) { value = read_size(field); }
  static void assign(const Field& field, Bandwidth& value) { value = read_bandwidth(field); }
  static void assign(const Field& field, Distribution& value) { value = read_jitter(field); }
};

template <class Target>
class KeysOf : public KeyTable {
 public:
  struct Row {
    std::string_view name;
    Bound<Target> bound;
    std::string_view fallback;
    std::string_view help;
  };

  KeysOf(std::string_view name, std::vector<Row> rows)
      : KeyTable{name, {}}, rows_{std::move(rows)} {
    for (const Row& row : rows_) add({row.name, row.bound.type, row.fallback, row.help});
  }

  /// Reads each bound key that the section has. The other members stay as they are.
  void fill(const Section& section, Target& target) const {
    for (const Row& row : rows_) {
      if (!row.bound.read) continue;
      if (const auto field = section.find(row.name)) row.bound.read(*field, target);
    }
  }

 private:
  std::vector<Row> rows_;
};

}  // namespace collsim
