#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace collsim {

/// Rows of different lengths in one array.
template <class Item>
class Jagged {
 public:
  /// Files items under their rows, keeping their order. `each(file)` is run twice, and calls
  /// `file(row, item)` for every item.
  template <class Each>
  static Jagged filed(std::size_t rows, const Each& each) {
    Jagged all;
    all.starts_.assign(rows + 2, 0);
    each([&](std::size_t row, const Item& /*item*/) { ++all.starts_[row + 2]; });
    std::partial_sum(all.starts_.begin(), all.starts_.end(), all.starts_.begin());
    all.items_.resize(all.starts_.back());
    each([&](std::size_t row, const Item& item) { all.items_[all.starts_[row + 1]++] = item; });
    all.starts_.pop_back();
    return all;
  }

  static Jagged of_empty_rows(std::size_t rows) {
    Jagged all;
    all.starts_.assign(rows + 1, 0);
    return all;
  }

  /// Adds to the row that the next `end_row` ends.
  void push(const Item& item) { items_.push_back(item); }
  void end_row() { starts_.push_back(static_cast<std::uint32_t>(items_.size())); }
  void add_row(std::span<const Item> row) {
    items_.insert(items_.end(), row.begin(), row.end());
    end_row();
  }

  [[nodiscard]] std::size_t rows() const { return starts_.size() - 1; }
  [[nodiscard]] std::span<const Item> items() const { return items_; }

  std::span<const Item> operator[](std::size_t row) const {
    return {items_.data() + starts_[row], items_.data() + starts_[row + 1]};
  }
  std::span<Item> operator[](std::size_t row) {
    return {items_.data() + starts_[row], items_.data() + starts_[row + 1]};
  }

 private:
  std::vector<std::uint32_t> starts_{0};
  std::vector<Item> items_;
};

}  // namespace collsim
