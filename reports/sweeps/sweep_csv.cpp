#include <fmt/format.h>

#include "reports/csv_text.hpp"
#include "reports/sweeps/sweep_report.hpp"

namespace collsim {
namespace {

struct CsvCell {
  std::string operator()(const std::string& text) const { return csv_text(text); }

  template <class Value>
  std::string operator()(const Value& value) const {
    if constexpr (std::is_arithmetic_v<Value>) return fmt::format("{}", value);
    return {};
  }
};

std::string csv_cell(const SweptValue& value) {
  const auto cell = std::visit(CsvCell{}, value.json.content());
  return cell.empty() ? CsvCell{}(value.text) : cell;
}

}  // namespace

std::string sweep_csv(const SweepReport& report) {
  std::vector<std::string> cells;
  cells.reserve(report.keys.size());
  for (const auto& key : report.keys) cells.push_back(CsvCell{}(key));
  for (const auto& [key, value] : point_columns(report, 0)) cells.push_back(key);
  auto text = fmt::format("{}\n", fmt::join(cells, ","));
  for (std::size_t point = 0; point < report.designs.size(); ++point) {
    cells.clear();
    for (const auto& value : report.values[point]) cells.push_back(csv_cell(value));
    for (const auto& [key, value] : point_columns(report, point)) {
      cells.push_back(std::visit(CsvCell{}, value.content()));
    }
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace collsim
