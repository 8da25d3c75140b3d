#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/schedule/collective.hpp"

namespace collsim {

/// The out-of-place half of a row of nccl-tests. What the table has no column for is absent.
struct LogRow {
  int line = 0;
  Bytes size;
  Seconds time{};
  std::optional<std::int64_t> count;
  std::optional<DataType> type;
  std::optional<bool> reduces;
  Reduction reduction = Reduction::sum;
  std::optional<std::int64_t> root;  // -1 where the collective has none
  std::optional<double> algbw;       // GB/s, as printed
  std::optional<double> busbw;
  bool is_cpu_time = false;       // as under -C 1: the host's time to launch it
  bool has_wrong_values = false;  // in either half
};

using Cells = std::vector<std::string>;

/// The words of a line.
Cells blank_separated(std::string_view line);

/// Which column is where. They differ between versions of nccl-tests, and in users' spreadsheets.
class LogLayout {
 public:
  static std::optional<LogLayout> of_header(std::string_view line);
  /// For rows that were pasted without their header.
  static std::optional<LogLayout> of_row(std::string_view line);
  /// Whether the line has a size, a count and a type, whatever follows.
  static bool begins_row(std::string_view line);

  /// The cells of the row that begins on this line, if one does, up to any foreign text.
  [[nodiscard]] std::optional<Cells> row_in(std::string_view line) const;
  /// Adds the line to a row that was cut in two. False if it is not the rest of the row.
  bool repair(Cells& row, std::string_view line) const;
  /// Whether the line is mostly numbers, as a damaged row would be.
  [[nodiscard]] bool resembles_row(std::string_view line) const;
  /// None if the cells end before the time and the bandwidths that confirm it.
  [[nodiscard]] std::optional<LogRow> read(const Cells& cells) const;

 private:
  enum class Column : std::uint8_t {
    size,
    count,
    type,
    redop,
    root,
    time,
    algbw,
    busbw,
    wrong,
    other
  };

  static Column column_titled(std::string_view title);
  static bool suits(Column column, std::string_view cell);

  [[nodiscard]] std::size_t position(Column column) const;
  [[nodiscard]] bool has(Column column) const { return position(column) < columns_.size(); }
  [[nodiscard]] Cells cells_in(std::string_view line) const;
  void extend(Cells& row, const Cells& cells, std::size_t from) const;

  std::vector<Column> columns_;
  char separator_ = ' ';
  bool has_cpu_time_ = false;
  std::size_t prefix_ = 0;  // cells that a launcher puts before every line
};

}  // namespace collsim
