#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "configs/document/document.hpp"
#include "configs/values/field.hpp"

namespace collsim {

inline constexpr std::int64_t default_most_points = 100'000;

/// The value that one key has at a point.
struct Setting {
  Override change;
  YamlTree shown;  // its name, if it has one; otherwise the value as written
  bool is_named = false;
  bool is_bisected = false;
};

/// Every combination under `sweep:`, with the last key changing fastest. Without a `sweep:` it is
/// the scenario alone.
class Grid {
 public:
  /// A key among `pins` is held at that value, and not swept.
  Grid(const Document& document, const std::vector<Override>& pins, std::int64_t most_points);

  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] std::vector<Setting> settings(std::int64_t point) const;
  /// Throws BadInput where a setting finds no place.
  [[nodiscard]] Document document(std::int64_t point) const;
  /// The points that differ only in a range that `plan` is to search. Empty without one.
  [[nodiscard]] std::vector<std::vector<std::int64_t>> searched_ranges() const;
  /// Whether it has `faults: {each: ...}`.
  [[nodiscard]] bool tries_failures() const { return tries_failures_; }

 private:
  using Column = std::vector<Setting>;  // one key's values
  using Axis = std::vector<Column>;     // keys that move together

  Document base_;
  std::vector<Axis> axes_;
  bool tries_failures_ = false;

  class Reader;
};

/// What decides a document's simulated result, as YAML that stands alone.
std::string resolved_scenario(const Document& document);

/// Whether a mapping has a key of a range.
bool is_range(const YamlNode& node);

/// The values of `{from, to, step}` or `{from, to, times}`, written as a user would write them.
/// The step is 1 by default. More than `most` are refused before any is made.
std::vector<YamlTree> read_range(const Field& field, std::int64_t most);

/// What a value comes to in its base unit, if it is a quantity.
std::optional<double> amount_in(const Field& field);

[[noreturn]] void refuse_points(const Field& field, double points, std::int64_t most);

/// By `bisect`; without that, whether it has neither `step` nor `times`.
bool asks_to_be_bisected(const Field& range);

}  // namespace collsim
