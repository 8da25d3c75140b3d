#include "sim/fast_path/tiling.hpp"

#include <map>

namespace collsim {

Tiling::Tiling(const Bands& bands, std::span<const Band* const> active) {
  constexpr std::uint32_t idle = ~0U;
  std::vector<std::uint32_t> row_of(bands.connection_at.size(), idle);
  const auto length = [](const Row& row) {
    return std::min<std::size_t>(longest_row, row.band->size - row.column);
  };
  for (const Band* band : active) {
    for (std::uint32_t column = 0; column < band->size; column += longest_row) {
      std::fill_n(row_of.begin() + band->first + column, length({band, column}), rows_.size());
      rows_.push_back({band, column});
    }
  }

  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> leads;
  const auto limit = [&](std::uint32_t row, std::uint32_t other, std::uint32_t rounds) {
    std::uint32_t& known = leads.try_emplace({row, other}, rounds).first->second;
    known = std::min(known, rounds);
  };
  const History& history = bands.history;
  for (std::uint32_t row = 0; row < rows_.size(); ++row) {
    const auto [band, column] = rows_[row];
    for (std::size_t wait = 0; wait < band->waits; ++wait) {
      for (const Tap tap : std::span{bands.taps}.subspan(
               band->first_tap + wait * band->size + column, length(rows_[row]))) {
        const std::uint32_t read = row_of[history.connection_of(tap.cell)];
        if (read == idle || read == row) continue;
        // What it reads must have been written, and not yet overwritten.
        limit(row, read, history.age_of(tap.cell));
        limit(read, row, history.depth() - history.age_of(tap.cell));
      }
    }
  }
  leads_ = Jagged<Lead>::filed(rows_.size(), [&](const auto& file) {
    for (const auto& [rows, rounds] : leads) file(rows.first, {rows.second, rounds});
  });
}

}  // namespace collsim
