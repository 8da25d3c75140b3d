#include "configs/job_lists/listed_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "configs/job_lists/sacct.hpp"
#include "configs/tables/table.hpp"

namespace collsim {
namespace {

const Words submit_titles{"submit",         "submittime", "submitted",  "submission",
                          "submissiontime", "arrival",    "arrivaltime"};
const Words duration_titles{"duration", "runtime", "run"};
const Words gpu_titles{"gpus", "gpu", "numgpus", "numgpu", "ngpus", "gpunum", "gpucount"};
const Words node_titles{"nodes", "numnodes", "nnodes", "nodenum"};

/// That of the first of `names` that is there.
std::optional<std::size_t> column_named(std::span<const std::string> titles, const Words& names) {
  for (const std::string_view name : names) {
    const auto title = std::ranges::find(
        titles, name, [](const std::string& one) { return ColumnTitle::of(one).name; });
    if (title != titles.end()) return title - titles.begin();
  }
  return std::nullopt;
}

/// Reads times in the unit of its title, or dates.
class TimeColumn {
 public:
  TimeColumn(const Table& table, std::size_t column)
      : table_{table},
        column_{column},
        unit_{ColumnTitle::of(table.header().cells[column]).time_unit} {}

  Seconds operator()(const Table::Row& row) const {
    constexpr Seconds latest{1e11};
    const std::string& cell = row.cells[column_];
    if (std::ranges::count(cell, ':') > 1) {
      if (const auto time = date_in(cell) ? date_in(cell) : clock_span_in(cell)) return *time;
    }
    const Seconds time{static_cast<double>(table_.picoseconds(row, column_, unit_) / 1e12L)};
    if (time < Seconds{} || time > latest)
      table_.refuse(row, column_, "is negative, or thousands of years",
                    "fix the cell, or the unit in the title");
    return time;
  }

 private:
  const Table& table_;
  std::size_t column_;
  std::string unit_;
};

constexpr std::int64_t most_parts_listed = 1'000'000'000;

std::vector<ListedJob> jobs_in(const Table& table, ParseContext& context) {
  const auto column = [&](const Words& names) { return column_named(table.header().cells, names); };
  const TimeColumn submit{table, *column(submit_titles)};
  const TimeColumn duration{table, *column(duration_titles)};
  const auto limit = column({"limit", "timelimit", "walltime"});
  const auto id = column({"job", "jobid", "id"});
  const auto name = column({"team", "account", "name"});
  const auto gpus = column(gpu_titles);
  const auto nodes = column(node_titles);
  std::vector<ListedJob> jobs;
  for (const Table::Row& row : table.rows()) {
    const auto has = [&](std::optional<std::size_t> at) {
      return at && !Table::is_absent(row.cells[*at]);
    };
    const bool counts_nodes = nodes && !has(gpus);
    jobs.push_back({row.line, has(id) ? row.cells[*id] : "", has(name) ? row.cells[*name] : "",
                    submit(row), duration(row),
                    has(limit) && lower_case(row.cells[*limit]) != "unlimited"
                        ? std::optional{TimeColumn{table, *limit}(row)}
                        : std::nullopt,
                    table.integer(row, counts_nodes ? *nodes : *gpus, 0, most_parts_listed),
                    counts_nodes});
  }
  if (const auto without = std::erase_if(jobs, [](const ListedJob& job) { return job.count == 0; });
      without > 0)
    context.warn(table.where(table.header()),
                 fmt::format("jobs without a GPU are left out: {}", without), "");
  return jobs;
}

}  // namespace

std::vector<ListedJob> read_listed_jobs(const EmbeddedFile& file, ParseContext& context) {
  const auto table = Table::find(file.bytes, file.where, [](std::span<const std::string> titles) {
    return column_named(titles, submit_titles) && column_named(titles, duration_titles) &&
           (column_named(titles, gpu_titles) || column_named(titles, node_titles));
  });
  std::vector<ListedJob> jobs = table ? jobs_in(*table, context) : read_sacct(file, context);
  if (jobs.empty()) throw BadInput{file.where, "this file has no job that ran", "list some"};
  const Seconds first = std::ranges::min_element(jobs, {}, &ListedJob::submit)->submit;
  for (ListedJob& job : jobs) job.submit -= first;
  return jobs;
}

std::vector<Outage> read_outages(const EmbeddedFile& file) {
  static const std::array<Words, 3> names{
      Words{"node", "nodeid"}, {"start", "starttime", "down"}, {"end", "endtime", "up"}};
  const auto table = Table::find(file.bytes, file.where, [](std::span<const std::string> titles) {
    return std::ranges::all_of(
        names, [&](const Words& some) { return column_named(titles, some).has_value(); });
  });
  if (!table)
    throw BadInput{file.where, "this is no table of outages",
                   "it needs the columns node, start_days and end_days"};
  const auto column = [&](std::size_t at) {
    return *column_named(table->header().cells, names.at(at));
  };
  const TimeColumn start{*table, column(1)};
  const TimeColumn end{*table, column(2)};
  std::vector<Outage> outages;
  for (const Table::Row& row : table->rows()) {
    if (date_in(row.cells[column(1)]))
      table->refuse(row, column(1), "is a date",
                    "count from the start of the run, as under start_days");
    const Outage& outage = outages.emplace_back(
        Outage{static_cast<std::uint32_t>(table->integer(row, column(0), 0, most_parts_listed)),
               start(row), end(row)});
    if (outage.end < outage.start)
      table->refuse(row, column(2), "is before the outage's start", "swap the two");
  }
  std::ranges::stable_sort(outages, {}, &Outage::start);
  return outages;
}

}  // namespace collsim
