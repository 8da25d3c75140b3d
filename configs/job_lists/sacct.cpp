#include "configs/job_lists/sacct.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <map>
#include <set>

#include "configs/job_lists/sacct_rows.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

using SacctRow = SacctRows::Row;

std::optional<double> plain_number_in(std::string_view text) {
  const auto read = leading_number(text);
  if (!read || read->number < 0 || read->number > 1e11 ||
      !(read->unit.empty() || read->unit == "K"))
    return std::nullopt;
  return static_cast<double>(read->number) * (read->unit.empty() ? 1 : 1024);
}

/// "gres/gpu" is the sum of the kinds, such as "gres/gpu:a100", where a site counts both.
std::int64_t gpus_among(std::string_view resources) {
  double of_kinds = 0;
  for (std::string_view item : split_at(resources, ',')) {
    if (item.starts_with("gres/")) item.remove_prefix(5);
    const double count = plain_number_in(item.substr(item.find_last_of("=:") + 1)).value_or(0);
    if (item.starts_with("gpu=")) return std::llround(count);
    if (item.starts_with("gpu:")) of_kinds += count;
  }
  return std::llround(of_kinds);
}

/// Without a header, columns are known by what they hold. Of the dates, a job's earliest is its
/// submission, and the last two its start and end.
std::vector<std::string> guessed_titles(std::span<const SacctRow> rows) {
  std::vector<std::string> titles(rows.front().cells.size());
  std::vector<std::size_t> dates;
  for (std::size_t at = 0; at < titles.size(); ++at) {
    const auto any_has = [&](const auto& test) {
      return std::ranges::any_of(rows,
                                 [&](const SacctRow& row) { return bool{test(row.cells[at])}; });
    };
    if (any_has(date_in)) dates.push_back(at);
    if (any_has([](std::string_view cell) { return cell.find("node=") != std::string_view::npos; }))
      titles[at] = "alloctres";
  }
  titles.front() = "jobid";
  if (dates.size() < 3) return titles;
  std::vector<SacctRow> ended;
  std::ranges::copy_if(rows, std::back_inserter(ended), [&](const SacctRow& row) {
    return std::ranges::all_of(dates,
                               [&](std::size_t at) { return date_in(row.cells[at]).has_value(); });
  });
  std::map<std::size_t, Seconds> sums;
  for (const SacctRow& row : ended) {
    for (const std::size_t at : dates) sums[at] += *date_in(row.cells[at]);
  }
  std::ranges::stable_sort(dates, {}, [&](std::size_t at) { return sums[at]; });
  const std::size_t start = dates[dates.size() - 2];
  for (std::size_t at = 0; at < titles.size() && !ended.empty(); ++at) {
    const auto is_elapsed = [&](const SacctRow& row) {
      return plain_number_in(row.cells[at]) ==
             (*date_in(row.cells[dates.back()]) - *date_in(row.cells[start])).count();
    };
    if (2 * std::ranges::count_if(ended, is_elapsed) > std::ssize(ended)) titles[at] = "elapsedraw";
  }
  titles[dates.front()] = "submit";
  titles[start] = "start";
  titles[dates.back()] = "end";
  return titles;
}

class SacctReader {
 public:
  explicit SacctReader(const EmbeddedFile& file) : file_{file.where}, table_{sacct_rows(file)} {
    const bool has_header = !table_.titles.empty();
    const auto id = has_header ? column({"jobid", "jobidraw"}) : 0;
    std::erase_if(table_.rows, [&](const SacctRow& row) {
      return id && row.cells[*id].find('.') != std::string_view::npos;
    });  // a job's steps
    if (!has_header && !table_.rows.empty()) table_.titles = guessed_titles(table_.rows);
    const bool has_times = column({"submit"}) && (column({"elapsedraw", "elapsed"}) ||
                                                  (column({"start"}) && column({"end"})));
    if (!has_times || !column({"alloctres", "reqtres", "allocgres", "nnodes", "allocnodes"}))
      throw BadInput{file_,
                     fmt::format("this output of sacct lacks the jobs' {}",
                                 has_times ? "GPUs and nodes" : "times"),
                     std::string{sacct_hint}};
    for (const SacctRow& row : table_.rows) {
      for (const char* title : {"submit", "start", "end"})
        latest_ = std::max(latest_, time_in(row, title).value_or(Seconds{}));
    }
    counts_gpus_ = std::ranges::any_of(
        table_.rows, [&](const SacctRow& row) { return gpus_among(resources_of(row)) > 0; });
  }

  std::vector<ListedJob> jobs(ParseContext& context) const {
    std::vector<ListedJob> jobs;
    std::set<std::pair<std::string_view, std::string_view>> seen;
    std::map<std::string_view, std::int64_t> doubts;
    for (const SacctRow& row : table_.rows) {
      const std::string_view id = cell(row, {"jobid", "jobidraw"});
      if (!seen.emplace(id, cell(row, {"start", "submit"})).second && !id.empty()) continue;
      const auto duration = duration_of(row);
      const std::int64_t count = duration ? size_of(row) : 0;
      if (count == 0) {
        ++doubts[duration ? "without a GPU are left out" : "that did not run are left out"];
        continue;
      }
      if (column({"end"}) && !time_in(row, "end"))
        ++doubts["that had not ended count for their time so far"];
      const auto submit = time_in(row, "submit");
      if (!submit) refuse(row, "has no time under Submit");
      const auto minutes = plain_number_in(cell(row, {"timelimitraw"}));
      jobs.push_back({row.line, std::string{id}, std::string{cell(row, {"account", "partition"})},
                      *submit, *duration,
                      minutes ? Seconds{60 * *minutes} : clock_span_in(cell(row, {"timelimit"})),
                      count, !counts_gpus_});
    }
    for (const auto& [doubt, count] : doubts)
      context.warn(file_, fmt::format("jobs {}: {}", doubt, count), "");
    if (!counts_gpus_)
      context.warn(file_, "no job names its GPUs, so each takes whole nodes",
                   "add AllocTRES to sacct's format");
    return jobs;
  }

 private:
  [[nodiscard]] std::optional<std::size_t> column(const Words& names) const {
    for (const std::string_view name : names) {
      if (const auto title = std::ranges::find(table_.titles, name); title != table_.titles.end())
        return title - table_.titles.begin();
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string_view cell(const SacctRow& row, const Words& names) const {
    const auto at = column(names);
    return at ? row.cells[*at] : "";
  }

  [[noreturn]] void refuse(const SacctRow& row, std::string_view problem) const {
    throw BadInput{{file_.origin, row.line, 1},
                   fmt::format("job {} {}", in_quotes(cell(row, {"jobid", "jobidraw"})), problem),
                   std::string{sacct_hint}};
  }

  [[nodiscard]] std::string_view resources_of(const SacctRow& row) const {
    const std::string_view resources = cell(row, {"alloctres", "reqtres", "allocgres"});
    if (resources.ends_with('+'))
      refuse(row, "has its resources cut short, by too narrow a column");
    return resources;
  }

  [[nodiscard]] std::optional<Seconds> time_in(const SacctRow& row, std::string_view title) const {
    const std::string_view text = cell(row, {title});
    if (text.empty() || text == "Unknown" || text == "None") return std::nullopt;
    // Since 1970, and so no spreadsheet's count of days.
    if (const auto seconds = plain_number_in(text); seconds > 1e8) return Seconds{*seconds};
    if (!date_in(text)) refuse(row, fmt::format("has {} for a date", in_quotes(text)));
    return date_in(text);
  }

  /// None for a job that never ran.
  [[nodiscard]] std::optional<Seconds> duration_of(const SacctRow& row) const {
    const auto start = time_in(row, "start");
    const auto end = time_in(row, "end");
    const auto seconds = plain_number_in(cell(row, {"elapsedraw"}));
    auto duration = seconds ? Seconds{*seconds} : clock_span_in(cell(row, {"elapsed"}));
    if (!duration && start) duration = end.value_or(latest_) - *start;
    return duration > Seconds{} && (start || !column({"start"})) ? duration : std::nullopt;
  }

  [[nodiscard]] std::int64_t size_of(const SacctRow& row) const {
    const std::string_view resources = resources_of(row);
    if (counts_gpus_) return gpus_among(resources);
    const std::size_t at = resources.find("node=");
    const auto nodes = plain_number_in(at == std::string_view::npos
                                           ? cell(row, {"nnodes", "allocnodes"})
                                           : split_at(resources.substr(at + 5), ',').front());
    if (!nodes) refuse(row, "has no count of nodes");
    return std::llround(*nodes);
  }

  Location file_;
  SacctRows table_;
  bool counts_gpus_ = false;
  Seconds latest_{};  // of all its dates
};

}  // namespace

std::optional<Seconds> date_in(std::string_view text) {
  std::string date{text};
  std::ranges::replace(date, ' ', 'T');
  std::tm time{};
  const char* rest = strptime(date.c_str(), "%Y-%m-%dT%H:%M:%S", &time);
  if (rest == nullptr) return std::nullopt;
  std::tm zone{};
  rest += std::strspn(rest, ".0123456789T");
  if (*rest != 0 && strptime(rest, "%z", &zone) == nullptr) return std::nullopt;
  return Seconds{timegm(&time) - zone.tm_gmtoff};
}

std::optional<Seconds> clock_span_in(std::string_view text) {
  const Words halves = split_at(text, '-');
  const Words parts = split_at(halves.empty() ? "" : halves.back(), ':');
  if (halves.size() > 2 || parts.size() < 2 || parts.size() > 3) return std::nullopt;
  double seconds = 0;
  for (const std::string_view part : parts)
    seconds = 60 * seconds + plain_number_in(part).value_or(NAN);
  if (halves.size() == 2) seconds += 86400 * plain_number_in(halves.front()).value_or(NAN);
  return seconds < 1e11 ? std::optional{Seconds{seconds}} : std::nullopt;
}

std::vector<ListedJob> read_sacct(const EmbeddedFile& file, ParseContext& context) {
  return SacctReader{file}.jobs(context);
}

}  // namespace collsim
