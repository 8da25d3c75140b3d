#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "configs/document/document.hpp"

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
  /// Runs of points that differ only in a range that asks to be bisected. Empty without one.
  [[nodiscard]] std::vector<std::vector<std::int64_t>> bisected_runs() const;

 private:
  using Column = std::vector<Setting>;  // one key's values
  using Axis = std::vector<Column>;     // keys that move together

  Document base_;
  std::vector<Axis> axes_;

  class Reader;
};

/// What decides a document's simulated result, as YAML that stands alone.
std::string resolved_scenario(const Document& document);

}  // namespace collsim
