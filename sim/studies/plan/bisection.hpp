#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace collsim {

/// Seeks the first of a run of points that is large enough, given that all after it are too.
class Bisection {
 public:
  enum class Outcome : std::uint8_t { too_small, enough, no_result };

  explicit Bisection(std::vector<std::int64_t> points) : open_{std::move(points)} {}

  /// The last comes first: if that is too small, all are.
  [[nodiscard]] std::optional<std::int64_t> next() const {
    return open_.empty() ? std::nullopt : std::optional{open_[place()]};
  }

  void take(Outcome outcome) {
    const auto tried = open_.begin() + place();
    open_.erase(outcome == Outcome::too_small ? open_.begin() : tried,
                outcome == Outcome::enough ? open_.end() : tried + 1);
    has_enough_ = has_enough_ || outcome == Outcome::enough;
  }

 private:
  [[nodiscard]] std::ptrdiff_t place() const {
    return has_enough_ ? std::ssize(open_) / 2 : std::ssize(open_) - 1;
  }

  std::vector<std::int64_t> open_;
  bool has_enough_ = false;
};

}  // namespace collsim
