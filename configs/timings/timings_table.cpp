#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "configs/tables/table.hpp"
#include "configs/timings/timings.hpp"

namespace collsim {
namespace {

struct TimingColumns {
  using Position = std::optional<std::size_t>;

  explicit TimingColumns(std::span<const std::string> titles) {
    const auto titled = [&](const Words& names) -> Position {
      for (const auto name : names) {
        for (std::size_t at = 0; at < titles.size(); ++at) {
          if (ColumnTitle::of(titles[at]).name == name) return at;
        }
      }
      return std::nullopt;
    };
    rank = titled({"globalrank", "worldrank", "rank", "rankid", "gpu", "gpuid"});
    iteration = titled({"iteration", "iter", "it", "step"});
    start = titled({"start", "starttime", "started", "begin", "begintime", "tstart", "ts"});
    end = titled({"end", "endtime", "ended", "finish", "finishtime", "finished", "stop", "tend"});
    if (titled({"startts", "dprank"})) kind = titled({"optype"});
    if (kind && !start) start = titled({"startts"});
    if (!start || !end)
      duration = titled({"duration", "dur", "elapsed", "elapsedtime", "time", "latency"});
  }

  [[nodiscard]] bool suffice() const { return rank && (duration || (start && end)); }

  Position rank;
  Position iteration;
  Position start;
  Position end;
  Position duration;
  Position kind;  // only in a table of operations
};

/// A table of operations is in seconds, unless a title says otherwise.
std::vector<std::string> units_of(const Table::Row& header, const TimingColumns& columns) {
  std::vector<std::string> units;
  for (const auto& title : header.cells) {
    const std::string unit = ColumnTitle::of(title).time_unit;
    units.push_back(unit.empty() && columns.kind ? "s" : unit);
  }
  return units;
}

constexpr std::int64_t highest_number = 1'000'000'000'000'000;  // of a rank or an iteration

void require_same_kind(const Table& table, const Table::Row& row, const Table::Row* before,
                       TimingColumns::Position kind) {
  if (!kind || before == nullptr || row.cells[*kind] == before->cells[*kind]) return;
  table.refuse(row, *kind, "is a second kind of operation, and the scenario has one collective",
               "keep only its rows, give the whole job's scenario, or use 'collsim replay'");
}

}  // namespace

std::vector<TimingRow> rows_of_table(std::string_view text, const Location& file,
                                     ParseContext& context) {
  const auto table =
      Table::find(text, file, [](auto titles) { return TimingColumns{titles}.suffice(); });
  if (!table) {
    throw BadInput{file, "no header names a rank and its times",
                   "write 'iteration,rank,start_s,end_s' or 'rank,duration_ms' above the rows"};
  }
  const TimingColumns columns{table->header().cells};
  const std::vector<std::string> units = units_of(table->header(), columns);

  std::vector<TimingRow> rows;
  std::vector<Location> passed_over;
  const Table::Row* before = nullptr;
  for (const auto& row : table->rows()) {
    const auto time = [&](TimingColumns::Position column) -> std::optional<WideNumber> {
      if (!column || Table::is_absent(row.cells[*column])) return std::nullopt;
      return table->picoseconds(row, *column, units[*column]);
    };
    // A note or a total has no rank.
    const bool has_rank = row.cells[*columns.rank].find_first_of("0123456789") != std::string::npos;
    const auto start = has_rank ? time(columns.start) : std::nullopt;
    const auto other =
        has_rank ? time(columns.duration ? columns.duration : columns.end) : std::nullopt;
    if (!other || (!columns.duration && !start)) {
      passed_over.push_back(table->where(row));
      continue;
    }
    require_same_kind(*table, row, std::exchange(before, &row), columns.kind);
    rows.push_back({.where = table->where(row),
                    .gpu = table->integer(row, *columns.rank, 0, highest_number),
                    .start = start,
                    .duration = columns.duration ? *other : *other - *start});
    if (columns.iteration)
      rows.back().iteration = table->integer(row, *columns.iteration, 0, highest_number);
  }
  if (rows.empty()) throw BadInput{file, "the table has no timings", "give each rank a row"};
  if (!passed_over.empty()) {
    context.warn(passed_over.front(), "this row has no rank or no time, and is left out",
                 fmt::format("such rows in the file: {}", passed_over.size()));
  }
  return rows;
}

}  // namespace collsim
