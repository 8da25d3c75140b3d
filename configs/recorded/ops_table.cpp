#include "configs/recorded/ops_table.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "configs/tables/table.hpp"

namespace collsim {
namespace {

constexpr std::int64_t most_places = 1'000'000;
constexpr std::size_t most_kinds = 1000;

struct OpsColumns {
  using Position = std::optional<std::size_t>;

  explicit OpsColumns(std::span<const std::string> titles) {
    for (std::size_t at = 0; at < titles.size(); ++at)
      places.emplace(ColumnTitle::of(titles[at]).name, at);
  }

  [[nodiscard]] Position find(const Words& names) const {
    for (const auto name : names) {
      if (const auto found = places.find(plain_spelling(name)); found != places.end())
        return found->second;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::size_t need(const Words& names, const Table& table) const {
    if (const Position found = find(names)) return *found;
    throw BadInput{table.where(table.header()),
                   fmt::format("the table has no column '{}'", names.front()),
                   "it needs step, rank, dp_rank, stage, optype, start_ts and duration"};
  }

  std::map<std::string, std::size_t> places;
};

/// Times in microseconds under a plain title would pass for a job of days.
void check_unit(std::span<const RecordedOp> ops, const Location& where) {
  std::set<std::pair<std::uint32_t, std::int64_t>> visits;
  Seconds total{};
  for (const RecordedOp& op : ops) {
    visits.emplace(op.worker, op.step);
    total += op.end - op.start;
  }
  if (total / visits.size() < std::chrono::minutes{10}) return;
  throw BadInput{
      where,
      fmt::format("in seconds, a worker's step would take {}", to_text(total / visits.size())),
      "put the unit in the titles, as in start_ts_us and duration_us, or duration_s"};
}

/// -1 where the column or the cell is absent.
std::int32_t if_given(const Table& table, const Table::Row& row, OpsColumns::Position column,
                      std::int32_t most) {
  if (!column || Table::is_absent(row.cells[*column])) return -1;
  return static_cast<std::int32_t>(table.integer(row, *column, -1, most));
}

}  // namespace

bool OpsTables::add(std::string_view text, const Location& file) {
  const auto found = Table::find(text, file, [](auto titles) {
    const OpsColumns columns{titles};
    return columns.find({"rank", "dp_rank"}) && columns.find({"optype", "start_ts", "duration"});
  });
  if (!found) return false;
  const Table& table = *found;
  if (table.rows().empty())
    throw BadInput{file, "the table has no rows", "give a row for each operation"};
  const OpsColumns columns{table.header().cells};
  const auto need = [&](const Words& names) { return columns.need(names, table); };
  const std::array places{need({"step"}),    need({"rank"}),   need({"dp_rank"}),
                          need({"stage"}),   need({"optype"}), need({"start_ts", "start"}),
                          need({"duration"})};
  const auto [step, rank, dp_rank, stage, optype, start, duration] = places;
  const std::array optional{columns.find({"mb_id"}), columns.find({"gmc"}),
                            columns.find({"group"})};
  const auto unit_of = [&](std::size_t column) {
    const std::string unit = ColumnTitle::of(table.header().cells[column]).time_unit;
    return unit.empty() ? "s" : unit;
  };
  const std::array units{unit_of(start), unit_of(duration)};
  for (const Table::Row& row : table.rows()) {
    const auto whole = [&](std::size_t column, std::int64_t most) {
      return table.integer(row, column, 0, most);
    };
    const RecordedWorker who{whole(rank, 1'000'000'000), whole(dp_rank, most_places),
                             whole(stage, 4096)};
    const auto [worker, is_new] = workers_.try_emplace(who.rank, job_.workers.size());
    if (is_new) job_.workers.push_back(who);
    if (const RecordedWorker& known = job_.workers[worker->second];
        known.dp_rank != who.dp_rank || known.stage != who.stage) {
      table.refuse(
          row, rank,
          fmt::format("is stage {} of replica {} in an earlier row", known.stage, known.dp_rank),
          "a rank has one place in the job");
    }
    if (row.cells[optype].empty()) table.refuse(row, optype, "names no operation", "fix the cell");
    const std::uint32_t kind = job_.kind(row.cells[optype]);
    if (kind == most_kinds)
      table.refuse(row, optype, fmt::format("is past the limit of {} kinds", most_kinds),
                   "name kinds, and not single operations");
    const WideNumber from = table.picoseconds(row, start, units[0]);
    const WideNumber length = table.picoseconds(row, duration, units[1]);
    if (length < 0 || length > longest_run.count())
      table.refuse(row, duration, "is not from 0 to 50 days",
                   "times are in seconds, unless the title has a unit");
    if (!origin_) origin_ = from;
    if (std::abs(from - *origin_) > 1e22L)
      table.refuse(row, start, "is centuries from the first row's", "times are in seconds");
    const Seconds begins{static_cast<double>((from - *origin_) / 1e12L)};
    job_.ops.push_back(
        {begins, begins + Seconds{static_cast<double>(length / 1e12L)},
         whole(step, 1'000'000'000'000), worker->second, kind,
         if_given(table, row, optional[0], most_places), if_given(table, row, optional[1], 65'536),
         if_given(table, row, optional[2], std::numeric_limits<std::int32_t>::max())});
  }
  if (ColumnTitle::of(table.header().cells[duration]).time_unit.empty())
    check_unit(std::span{job_.ops}.last(table.rows().size()), table.where(table.header()));
  return true;
}

}  // namespace collsim
