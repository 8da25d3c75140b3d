#include "configs/logs/log_layout.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

#include "configs/document/diagnostic.hpp"
#include "configs/values/quantities.hpp"
#include "sim/studies/bench/nccl_tests.hpp"

namespace collsim {
namespace {

Cells separated_by(char separator, std::string_view line) {
  if (separator == ' ') return blank_separated(line);
  Cells cells(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  for (auto& cell : cells) cell = std::string{trimmed(cell)};
  return cells;
}

/// Whether `mark` stands between groups of three digits, as in "1,048,576".
bool groups_digits(char mark, std::string_view text) {
  const auto groups = split_at(text, mark);
  return groups.size() > 1 && groups.front() != "0" &&
         std::all_of(groups.begin() + 1, groups.end(), [](auto group) {
           return group.size() >= 3 && std::min(group.find_first_of(".,"), group.size()) == 3;
         });
}

/// Also as a spreadsheet saves it: with a decimal comma, or with its digits grouped.
std::optional<double> number_in(std::string_view cell, bool whole = false) {
  std::string text{cell};
  std::erase(text, ' ');
  if (constexpr std::string_view minus = "\u2212"; text.starts_with(minus)) {
    text.erase(0, minus.size() - 1).front() = '-';
  }
  if (groups_digits(',', text)) {
    std::erase(text, ',');
  } else if (groups_digits('.', text) && (whole || text.find(',') != std::string::npos)) {
    std::erase(text, '.');
  }
  std::ranges::replace(text, ',', '.');
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool valid = error == std::errc{} && end == text.data() + text.size() &&
                     std::abs(number) <= largest_size.count &&
                     (!whole || number == std::floor(number));
  return valid ? std::optional{number} : std::nullopt;
}

std::optional<DataType> type_in(std::string_view cell) {
  const auto name = lower_case(cell);
  if (name == "fp8_e4m3") return DataType::fp8_e4m3;  // as rccl-tests spells them
  if (name == "fp8_e5m2") return DataType::fp8_e5m2;
  return nccl_tests::named<DataType>(name, nccl_tests::types);
}

std::optional<Reduction> reduction_in(std::string_view cell) {
  const auto name = lower_case(cell);
  if (name == "mulsum") return Reduction::mean;  // both scale each input, then sum
  return nccl_tests::named<Reduction>(name, nccl_tests::reductions);
}

/// Without the '#' that opens the line, and with each unit joined to its title.
Cells titles_in(char separator, std::string_view line) {
  Cells titles;
  for (const auto& cell : separated_by(separator, line)) {
    if (separator == ' ' && cell.starts_with('(') && !titles.empty()) {
      titles.back() += cell;
    } else if (separator != ' ' || cell != "#") {
      titles.push_back(cell);
    }
  }
  return titles;
}

}  // namespace

Cells blank_separated(std::string_view line) {
  Cells words;
  for (auto at = line.find_first_not_of(" \t"); at != std::string_view::npos;) {
    const auto end = line.find_first_of(" \t", at);
    words.emplace_back(line.substr(at, end - at));
    at = line.find_first_not_of(" \t", end);
  }
  return words;
}

LogLayout::Column LogLayout::column_titled(std::string_view title) {
  using enum Column;
  static constexpr auto known =
      std::to_array<std::pair<std::string_view, Column>>({{"size", size},
                                                          {"sizeb", size},
                                                          {"sizebytes", size},
                                                          {"bytes", size},
                                                          {"count", count},
                                                          {"countelements", count},
                                                          {"type", type},
                                                          {"redop", redop},
                                                          {"root", root},
                                                          {"time", time},
                                                          {"timeus", time},
                                                          {"cputime", time},
                                                          {"wrong", wrong},
                                                          {"algbw", algbw},
                                                          {"algbwgbs", algbw},
                                                          {"busbw", busbw},
                                                          {"busbwgbs", busbw}});
  auto plain = lower_case(title);
  std::erase_if(plain, [](char letter) {
    return std::string_view{" _-#/()[]"}.find(letter) != std::string_view::npos;
  });
  const auto* found = std::ranges::find_if(known, [&](auto& one) { return one.first == plain; });
  return found == known.end() ? other : found->second;
}

bool LogLayout::suits(Column column, std::string_view cell) {
  switch (column) {
    case Column::size:
    case Column::count: return number_in(cell, true).value_or(-1) >= 0;
    case Column::type: return type_in(cell).has_value();
    case Column::redop: return cell.empty() || lower_case(cell) == "none" || reduction_in(cell);
    case Column::root: return number_in(cell, true).value_or(-2) >= -1;
    case Column::wrong:
    case Column::other: return true;
    default: return number_in(cell).value_or(-1) >= 0;
  }
}

std::optional<LogLayout> LogLayout::of_header(std::string_view line) {
  const auto lower = lower_case(line);
  if (lower.find("time") == std::string::npos) return std::nullopt;
  for (const char separator : {',', ';', '|', ' '}) {
    LogLayout layout;
    layout.separator_ = separator;
    layout.has_cpu_time_ = lower.find("cputime") != std::string::npos;
    for (const auto& title : titles_in(separator, line)) {
      const Column column = column_titled(title);
      if (column == Column::other && layout.columns_.empty()) {
        ++layout.prefix_;
      } else {
        layout.columns_.push_back(column);
      }
    }
    // A sentence may hold both words too.
    const auto others = std::ranges::count(layout.columns_, Column::other) + layout.prefix_;
    const bool is_table = separator != ' ' || others == 0 || layout.has(Column::busbw);
    if (is_table && layout.has(Column::size) && layout.has(Column::time)) return layout;
  }
  return std::nullopt;
}

std::optional<LogLayout> LogLayout::of_row(std::string_view line) {
  using enum Column;
  const auto cells = blank_separated(line);
  auto cell = std::ranges::find_if(cells, [](const auto& one) { return bool{type_in(one)}; });
  if (cell == cells.end() || cell - cells.begin() < 2) return std::nullopt;
  LogLayout layout;
  layout.prefix_ = cell - cells.begin() - 2;
  layout.columns_ = {size, count, type};
  ++cell;
  if (cell != cells.end() && suits(redop, *cell)) {
    layout.columns_.push_back(redop);
    ++cell;
  }
  // Each half has four cells.
  if ((cells.end() - cell) % 4 == 1) layout.columns_.push_back(root);
  layout.columns_.insert(layout.columns_.end(), {time, algbw, busbw});
  const auto row = layout.row_in(line);
  return row && layout.read(*row) ? std::optional{layout} : std::nullopt;
}

bool LogLayout::begins_row(std::string_view line) {
  LogLayout layout;
  layout.columns_ = {Column::size, Column::count, Column::type};
  return layout.row_in(line).has_value();
}

std::size_t LogLayout::position(Column column) const {
  return std::ranges::find(columns_, column) - columns_.begin();
}

Cells LogLayout::cells_in(std::string_view line) const { return separated_by(separator_, line); }

void LogLayout::extend(Cells& row, const Cells& cells, std::size_t from) const {
  for (std::size_t at = from; at < cells.size() && row.size() < columns_.size(); ++at) {
    // Old versions leave the reduction blank where there is none.
    if (columns_[row.size()] == Column::redop && number_in(cells[at])) row.emplace_back();
    // Other programs' messages begin with a time in brackets, and may touch a cell.
    const auto cell = cells[at].substr(0, cells[at].find('['));
    if (row.size() == columns_.size() || !suits(columns_[row.size()], cell)) return;
    row.push_back(cell);
    if (cell != cells[at]) return;
  }
}

std::optional<Cells> LogLayout::row_in(std::string_view line) const {
  const auto cells = cells_in(line);
  // A type's name marks a row whatever stands before it.
  const bool typed = has(Column::type);
  const auto end = typed ? cells.size() : prefix_ + 1;
  const auto landmark = std::max(position(Column::size), typed ? position(Column::type) : 0);
  for (std::size_t from = typed ? 0 : prefix_; from < end; ++from) {
    Cells row;
    extend(row, cells, from);
    if (row.size() > landmark) return row;
  }
  return std::nullopt;
}

bool LogLayout::repair(Cells& row, std::string_view line) const {
  if (separator_ != ' ' || !resembles_row(line)) return false;
  const auto before = row.size();
  extend(row, cells_in(line), prefix_);
  return row.size() > before;
}

bool LogLayout::resembles_row(std::string_view line) const {
  auto cells = cells_in(line);
  cells.erase(cells.begin(), cells.begin() + std::ptrdiff_t(std::min(prefix_, cells.size())));
  std::erase(cells, "");
  const auto numbers = std::ranges::count_if(cells, [](auto& one) { return bool{number_in(one)}; });
  if (numbers == std::ssize(cells)) return numbers > 0;
  return numbers >= std::min<std::ptrdiff_t>(3, std::ssize(columns_) - 1) &&
         2 * numbers >= std::ssize(cells);
}

std::optional<LogRow> LogLayout::read(const Cells& cells) const {
  using enum Column;
  for (const Column column : {size, count, type, redop, root, time, algbw, busbw}) {
    if (has(column) && position(column) >= cells.size()) return std::nullopt;
  }
  const auto cell = [&](Column column) {
    return has(column) ? std::string_view{cells[position(column)]} : std::string_view{};
  };
  const auto integer = [&](Column column) {
    const auto number = number_in(cell(column), true);
    return number ? std::optional{static_cast<std::int64_t>(*number)} : std::nullopt;
  };
  const auto reduction = reduction_in(cell(redop));
  bool has_wrong_values = false;
  for (std::size_t at = 0; at < cells.size(); ++at)
    has_wrong_values |= columns_[at] == wrong && number_in(cells[at]) > 0;
  return LogRow{.size = {*integer(size)},
                .time = Seconds{*number_in(cell(time)) * 1e-6},
                .count = integer(count),
                .type = type_in(cell(type)),
                .reduces = has(redop) ? std::optional{reduction.has_value()} : std::nullopt,
                .reduction = reduction.value_or(Reduction::sum),
                .root = integer(root),
                .algbw = number_in(cell(algbw)),
                .busbw = number_in(cell(busbw)),
                .is_cpu_time = has_cpu_time_,
                .has_wrong_values = has_wrong_values};
}

}  // namespace collsim
