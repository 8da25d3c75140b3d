#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "sim/fast_path/bands.hpp"

namespace collsim {

/// Takes each row of connections through several rounds while it is in the cache, as far as the
/// rows that it reads, and those that read it, allow. The times are those of one round after
/// another. This is time skewing (Wonnacott, 2002).
class Tiling {
 public:
  struct Row {
    const Band* band = nullptr;
    std::uint32_t column = 0;
  };

  Tiling(const Bands& bands, std::span<const Band* const> active);

  /// Calls `advance(row, round)` for every row and every round below `rounds`.
  template <class Advance>
  void run(std::int64_t rounds, const Advance& advance) const {
    std::vector<std::int64_t> done(rows_.size());
    for (std::size_t unfinished = rows_.size(); unfinished > 0;) {
      unfinished = 0;
      for (std::size_t row = 0; row < rows_.size(); ++row) {
        std::int64_t end = rounds;
        for (const auto [other, rounds_ahead] : leads_[row])
          end = std::min(end, done[other] + rounds_ahead);
        while (done[row] < end) advance(rows_[row], done[row]++);
        unfinished += done[row] < rounds ? 1 : 0;
      }
    }
  }

 private:
  /// How far a row may get ahead of another.
  struct Lead {
    std::uint32_t other = 0;
    std::uint32_t rounds = 0;
  };

  std::vector<Row> rows_;
  Jagged<Lead> leads_;
};

}  // namespace collsim
