#include "configs/tables/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

constexpr std::string_view table_separators = "\t;,| ";
constexpr char no_separator = '\n';
constexpr std::size_t most_title_lines = 1000;

std::vector<std::string> table_cells(std::string_view line, char separator) {
  std::vector<std::string> cells;
  cells.reserve(std::ranges::count(line, separator) + 1);
  cells.emplace_back();
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (quoted && line.substr(at).starts_with("\"\"")) {
      cells.back() += line[at++];
    } else if (line[at] == '"' && (quoted || trimmed(cells.back()).empty())) {
      quoted = !quoted;
    } else if (line[at] == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[at];
    }
  }
  for (auto& cell : cells) cell = std::string{trimmed(cell)};
  if (separator == ' ') std::erase(cells, "");
  return cells;
}

/// Whether a line ends within a quoted cell, which then goes on in the next.
bool leaves_quote_open(std::string_view line) { return std::ranges::count(line, '"') % 2 == 1; }

/// A row whose first cell is a spreadsheet's error only looks like one.
bool is_comment(std::string_view line) {
  static const Words errors{"#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"};
  return line.starts_with('#') &&
         std::ranges::none_of(errors, [&](auto error) { return line.starts_with(error); });
}

bool holds_data(std::string_view line) {
  return !is_comment(trimmed(line)) &&
         line.find_first_not_of("\t;,| \"-:=+") != std::string_view::npos;
}

/// The decimal mark that a cell proves, as "0,5" and "1,048,576" do and "1,234" does not.
std::optional<char> proven_decimal_mark(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const auto digits = cell.substr(0, cell.find_first_not_of("0123456789.,"));
  const auto first = digits.find_first_of(".,");
  const auto last = digits.find_last_of(".,");
  if (first == std::string_view::npos || last + 1 == digits.size()) return std::nullopt;
  const char mark = digits[last];
  const bool three_follow = digits.size() - last == 4;
  if (first != last && digits[first] == mark) {
    return three_follow && digits.size() % 4 == first % 4 ? std::optional{mark == ',' ? '.' : ','}
                                                          : std::nullopt;
  }
  const bool may_group =
      first == last && three_follow && first >= 1 && first <= 3 && digits.front() != '0';
  return may_group ? std::nullopt : std::optional{mark};
}

std::optional<char> decimal_mark_of(std::span<const Table::Row> rows, char separator) {
  int lead_of_commas = 0;
  bool has_commas = false;
  for (const auto& row : rows) {
    for (const auto& cell : row.cells) {
      if (const auto mark = proven_decimal_mark(cell)) lead_of_commas += *mark == ',' ? 1 : -1;
      has_commas |= cell.find(',') != std::string::npos && leading_number(cell);
    }
  }
  if (lead_of_commas != 0) return lead_of_commas > 0 ? ',' : '.';
  if (!has_commas) return '.';
  return separator == ';' ? std::optional{','} : std::nullopt;
}

}  // namespace

ColumnTitle ColumnTitle::of(std::string_view title) {
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) || letter > 127; };
  std::vector<std::string> words(1);
  unsigned char before = ' ';
  for (const unsigned char letter : title) {
    const bool hump = std::islower(before) != 0 && std::isupper(letter) != 0;
    if (!is_letter(letter) || hump) words.emplace_back();
    if (is_letter(letter)) words.back() += static_cast<char>(letter);
    before = letter;
  }
  std::erase(words, "");
  ColumnTitle parts;
  if (!words.empty() && picoseconds_in_unit(words.back())) {
    parts.time_unit = words.back();
    words.pop_back();
    if (!words.empty() && lower_case(words.back()) == "in") words.pop_back();
  }
  for (const auto& word : words) parts.name += lower_case(word);
  return parts;
}

std::optional<Table> Table::find(std::string_view text, const Location& file,
                                 const IsHeader& is_header) {
  const auto lines = split_at(text, '\n');
  for (std::size_t at = 0; at < std::min(lines.size(), most_title_lines); ++at) {
    for (const char separator : table_separators) {
      auto cells = table_cells(lines[at], separator);
      if (separator == ' ' && !cells.empty() && cells.front() == "#") cells.erase(cells.begin());
      if (!is_header(cells)) continue;
      return Table{file, {static_cast<int>(at + 1), std::move(cells)}, lines, separator};
    }
  }
  return std::nullopt;
}

Table Table::of_lines(std::string_view text, const Location& file, std::string title) {
  return {file, {0, {std::move(title)}}, split_at(text, '\n'), no_separator};
}

Table::Table(Location file, Row header, std::span<const std::string_view> lines, char separator)
    : file_{std::move(file)}, header_{std::move(header)} {
  for (auto at = static_cast<std::size_t>(header_.line); at < lines.size(); ++at) {
    if (!holds_data(lines[at])) continue;
    Row row{static_cast<int>(at + 1)};
    std::string line{lines[at]};
    for (bool open = leaves_quote_open(line); open; open = !leaves_quote_open(lines[at])) {
      if (++at == lines.size()) throw BadInput{where(row), "a quote is not closed", "close it"};
      line.append(" ").append(lines[at]);
    }
    row.cells = table_cells(line, separator);
    const auto columns = header_.cells.size();
    while (row.cells.size() > columns && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.size() > columns && separator == ',') {
      throw BadInput{
          where(row),
          fmt::format("this row has {} cells, and the header {}", row.cells.size(), columns),
          "a cell with a comma in it needs quotes"};
    }
    row.cells.resize(std::max(columns, row.cells.size()));
    if (row.cells != header_.cells) rows_.push_back(std::move(row));
  }
  decimal_mark_ = decimal_mark_of(rows_, separator);
}

bool Table::is_absent(std::string_view cell) {
  static const Words marks{"",   "-",   "--",   "?",    "n/a",    "#n/a",
                           "na", "nan", "null", "none", "\u2013", "\u2014"};
  return std::ranges::count(marks, lower_case(cell)) > 0;
}

NumberWithUnit Table::number(const Row& row, std::size_t column) const {
  std::string_view rest = row.cells[column];
  // Most cells of a long table are plain, and a double holds 15 digits.
  if (double value = 0; decimal_mark_ == '.' && rest.size() <= 15) {
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), value);
    if (error == std::errc{} && end == rest.end() && std::isfinite(value)) return {value, {}};
  }
  std::string plain;
  if (constexpr std::string_view minus = "\u2212"; rest.starts_with(minus)) {
    plain = "-";
    rest.remove_prefix(minus.size());
  }
  const auto mark = proven_decimal_mark(rest) ? proven_decimal_mark(rest) : decimal_mark_;
  if (!mark && rest.find(',') != std::string_view::npos) {
    refuse(row, column, "may have a decimal comma or grouped digits", "write 1.234 or 1234");
  }
  while (!rest.empty()) {
    static const Words groupers{",", ".", " ", "'", "\u2019", "\u202F"};
    const auto grouper = std::ranges::find_if(groupers, [&](auto one) {
      return rest.starts_with(one) && rest.size() >= one.size() + 3 &&
             all_digits(rest.substr(one.size(), 3));
    });
    const char letter = rest.front();
    const bool is_decimal = letter == mark.value_or('.');
    if (!is_decimal && grouper != groupers.end()) {
      rest.remove_prefix(grouper->size());
      continue;
    }
    if (!is_decimal && std::string_view{"0123456789+-eE"}.find(letter) == std::string::npos) break;
    plain += is_decimal ? '.' : letter;
    rest.remove_prefix(1);
  }
  const auto read = leading_number(plain);
  if (!read || !read->unit.empty()) refuse(row, column, "is not a number", "fix the cell");
  return {read->number, trimmed(rest)};
}

std::int64_t Table::integer(const Row& row, std::size_t column, std::int64_t least,
                            std::int64_t most) const {
  const auto [value, unit] = number(row, column);
  if (!unit.empty() || value < least || value > most || value != std::floor(value))
    refuse(row, column, fmt::format("is not a whole number from {} to {}", least, most),
           "fix the cell");
  return static_cast<std::int64_t>(value);
}

WideNumber Table::picoseconds(const Row& row, std::size_t column, std::string_view unit) const {
  const auto [count, own_unit] = number(row, column);
  if (count == 0 && own_unit.empty()) return 0;
  const auto factor = picoseconds_in_unit(own_unit.empty() ? unit : own_unit);
  if (!factor) {
    refuse(row, column, "has no unit of time", "end the column's title with one, as in 'time_us'");
  }
  return count * *factor;
}

void Table::refuse(const Row& row, std::size_t column, std::string_view problem,
                   std::string hint) const {
  throw BadInput{where(row),
                 fmt::format("{} under {} {}", in_quotes(row.cells[column]),
                             in_quotes(header_.cells[column]), problem),
                 std::move(hint)};
}

}  // namespace collsim
