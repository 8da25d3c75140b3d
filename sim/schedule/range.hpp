#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace collsim {

constexpr std::int64_t ceil_div(std::int64_t amount, std::int64_t per) {
  return (amount + per - 1) / per;
}

/// The elements from `begin` up to, but without, `end`.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] constexpr std::int64_t size() const { return end - begin; }
  [[nodiscard]] constexpr bool contains(std::int64_t element) const {
    return begin <= element && element < end;
  }

  /// One of `parts` even shares; the first ones take the remainder, an element each.
  [[nodiscard]] constexpr Range share(std::int64_t index, std::int64_t parts) const {
    const auto edge = [&](std::int64_t at) {
      return begin + at * (size() / parts) + std::min(at, size() % parts);
    };
    return {edge(index), edge(index + 1)};
  }

  [[nodiscard]] std::vector<Range> shares(std::int64_t parts) const {
    std::vector<Range> all;
    all.reserve(parts);
    for (std::int64_t index = 0; index < parts; ++index) all.push_back(share(index, parts));
    return all;
  }

  /// The `index`th run of `length` elements: short at the end, and empty beyond it.
  [[nodiscard]] constexpr Range slice(std::int64_t index, std::int64_t length) const {
    return {std::min(end, begin + index * length), std::min(end, begin + (index + 1) * length)};
  }

  friend constexpr auto operator<=>(Range, Range) = default;
};

}  // namespace collsim
