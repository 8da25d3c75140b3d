#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "configs/document/diagnostic.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {

/// A column's title taken apart: "Start time (ms)" is "starttime" and "ms".
struct ColumnTitle {
  std::string name;  // in plain spelling
  std::string time_unit;

  static ColumnTitle of(std::string_view title);
};

/// A table as people and spreadsheets save it: with commas, semicolons, tabs, bars or blanks
/// between its cells, with quotes, titles and blank rows, and with either decimal mark.
class Table {
 public:
  struct Row {
    int line = 0;
    std::vector<std::string> cells;  // trimmed, and at least as many as the header's
  };
  using IsHeader = std::function<bool(std::span<const std::string> cells)>;

  /// The table under the first line that is a header with some separator. Leaves out blank rows,
  /// rules, comments and repeats of the header.
  static std::optional<Table> find(std::string_view text, const Location& file,
                                   const IsHeader& is_header);
  /// Every line as one cell, under `title`.
  static Table of_lines(std::string_view text, const Location& file, std::string title);

  [[nodiscard]] const Row& header() const { return header_; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] Location where(const Row& row) const { return {file_.origin, row.line, 1}; }

  /// Whether a cell says that there is no value: empty, "N/A", "-" and the like.
  static bool is_absent(std::string_view cell);
  /// Refuses a cell that is no number, or that could mean two. The unit points into the cell.
  [[nodiscard]] NumberWithUnit number(const Row& row, std::size_t column) const;
  /// Refuses a cell that is no whole number from `least` to `most`.
  [[nodiscard]] std::int64_t integer(const Row& row, std::size_t column, std::int64_t least,
                                     std::int64_t most) const;
  /// In the cell's own unit, or else in `unit`.
  [[nodiscard]] WideNumber picoseconds(const Row& row, std::size_t column,
                                       std::string_view unit) const;
  [[noreturn]] void refuse(const Row& row, std::size_t column, std::string_view problem,
                           std::string hint) const;

 private:
  Table(Location file, Row header, std::span<const std::string_view> lines, char separator);

  Location file_;
  Row header_;
  std::vector<Row> rows_;
  std::optional<char> decimal_mark_;  // none where "1,234" could be either
};

}  // namespace collsim
