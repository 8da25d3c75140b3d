#pragma once

#include <span>
#include <string>
#include <string_view>

namespace collsim {

/// A parser, given a file. It may throw BadInput, and must do nothing worse.
struct FuzzTarget {
  std::string_view name;  // also of its folder in inputs/
  void (*read)(const std::string& file);

  /// Whether it takes a file of these bytes.
  [[nodiscard]] bool accepts(std::string_view bytes) const;
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace collsim
