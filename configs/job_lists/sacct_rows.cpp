#include "configs/job_lists/sacct_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace collsim {
namespace {

constexpr std::string_view title_letters = "abcdefghijklmnopqrstuvwxyz0123456789";

Words cut_at_each(std::string_view text, std::string_view delimiter) {
  Words cells;
  for (std::size_t from = 0, to = 0; to != std::string_view::npos; from = to + delimiter.size()) {
    to = text.find(delimiter, from);
    cells.push_back(trimmed(text.substr(from, to - from)));
  }
  return cells;
}

/// Each run of dashes in `rule` is a column. A line that an edit has shifted is cut at its blanks.
Words cut_under(std::string_view line, std::string_view rule) {
  Words cells;
  for (std::size_t from = rule.find('-'), to = 0; from != std::string_view::npos;
       from = rule.find('-', to)) {
    to = rule.find(' ', from);
    if (to < line.size() && line[to] != ' ') {
      cells = split_at(line, ' ');
      std::erase(cells, "");
      break;
    }
    cells.push_back(trimmed(line.substr(std::min(from, line.size()), to - from)));
  }
  return cells;
}

bool is_rule(std::string_view line) {
  return line.find("--") != std::string_view::npos &&
         line.find_first_not_of("- ") == std::string_view::npos;
}

/// What follows the first title.
std::string delimiter_in(std::string_view header) {
  const std::string line = lower_case(trimmed(header));
  const std::size_t from = std::min(line.find_first_not_of(title_letters), line.size());
  const std::string between = line.substr(from, line.find_first_of(title_letters, from) - from);
  return trimmed(between).empty() ? between : std::string{trimmed(between)};
}

bool is_header(std::string_view line) {
  return (lower_case(line).find("jobid") != std::string::npos ||
          line.find("Submit") != std::string_view::npos) &&
         line.find("sacct ") == std::string_view::npos;
}

/// Cells beyond `columns` are pieces of the free text at `at`.
void drop_surplus(Words& cells, std::ptrdiff_t at, std::size_t columns) {
  if (cells.size() > columns)
    cells.erase(cells.begin() + at,
                cells.begin() + at + static_cast<std::ptrdiff_t>(cells.size() - columns));
}

void require_cells(const SacctRows::Row& row, std::size_t columns, bool has_header,
                   const Location& file) {
  if (row.cells.size() < columns || (has_header && row.cells.size() > columns))
    throw BadInput{
        {file.origin, row.line, 1},
        fmt::format("this row has {} cells, and the first {}", row.cells.size(), columns),
        "was the file cut short?"};
}

}  // namespace

SacctRows sacct_rows(const EmbeddedFile& file) {
  const Words lines = split_at(file.bytes, '\n');
  const auto first = std::ranges::find_if(lines, [&](std::string_view line) {
    return is_header(line) || std::ranges::count(line, '|') > 2;
  });
  if (first == lines.end())
    throw BadInput{file.where, "this is no list of jobs", std::string{sacct_hint}};
  const bool has_header = is_header(*first);
  const std::string_view rule =
      has_header && first + 1 != lines.end() && is_rule(first[1]) ? first[1] : "";
  const std::string delimiter =
      has_header && !delimiter_in(*first).empty() ? delimiter_in(*first) : "|";
  const auto cut = [&](std::string_view text) {
    return rule.empty() ? cut_at_each(text, delimiter) : cut_under(text, rule);
  };
  SacctRows table;
  const std::size_t columns = cut(*first).size();
  for (const std::string_view title : has_header ? cut(*first) : Words{})
    table.titles.push_back(lower_case(title));
  // Only these hold what users wrote, which may have the delimiter or a line break in it.
  const std::array<std::string, 3> free_texts{"submitline", "jobname", "comment"};
  const std::ptrdiff_t free_text =
      std::ranges::find_first_of(table.titles, free_texts) - table.titles.begin();
  const auto mend = [&](Words& cells, Words::const_iterator& line) {
    while (cells.size() < columns && line + 1 != lines.end()) {
      const Words more = cut(*++line);
      cells.insert(cells.end(), more.begin() + 1, more.end());
    }
    drop_surplus(cells, free_text, columns);
  };
  for (auto line = first; line != lines.end(); ++line) {
    if (trimmed(*line).empty() || is_rule(*line) || (has_header && *line == *first)) continue;
    SacctRows::Row row{static_cast<int>(line - lines.begin()) + 1, cut(*line)};
    if (row.cells.size() == 1 && columns > 1) continue;  // such as a shell's prompt
    if (free_text < std::ssize(table.titles)) mend(row.cells, line);
    require_cells(row, columns, has_header, file.where);
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace collsim
