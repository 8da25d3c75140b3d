#include "reports/playback_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <variant>
#include <vector>

#include "reports/element_values.hpp"

namespace collsim {
namespace {

ElementValue played_value(DataType type, const PlayedNumber& number) {
  return element_values(type, std::span{number.bytes}.first(width_of(type))).front();
}

/// Six digits keep the columns narrow.
std::string brief_number_text(DataType type, const PlayedNumber& number) {
  if (is_integer(type)) return played_number_text(type, number);
  return fmt::format("{:g}", std::get<double>(played_value(type, number)));
}

/// A tensor's rows are set apart by '/', and the cells that receive by '|'.
std::string buffer_line(const Collective& collective, const std::vector<std::string>& cells,
                        const std::vector<bool>& changed, std::size_t width) {
  std::string line;
  for (std::int64_t cell = 0; cell < std::ssize(cells); ++cell) {
    if (cell == collective.count) {
      line += " |";
    } else if (collective.shape.size() > 1 && cell > 0 && cell % collective.row_length() == 0) {
      line += " /";
    }
    line += fmt::format(" {:>{}}{}", cells[cell], width, changed[cell] ? '*' : ' ');
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

}  // namespace

std::string played_number_text(DataType type, const PlayedNumber& number) {
  return std::visit([](auto value) { return fmt::format("{}", value); },
                    played_value(type, number));
}

std::string playback_text(const Playback& playback) {
  const DataType type = playback.collective.type;
  std::size_t width = 1;
  for (const PlayedStep& step : playback.steps) {
    for (const CellChange& change : step.changes) {
      width = std::max(width, brief_number_text(type, change.number).size());
    }
  }
  std::size_t name_width = 0;
  std::vector<std::vector<std::string>> cells;
  for (const PlayedBuffer& buffer : playback.buffers) {
    name_width = std::max(name_width, buffer.name.size());
    cells.emplace_back(buffer.cells, ".");
  }

  std::string text = "\nSteps (* has just changed)\n";
  for (std::size_t step = 0; step < playback.steps.size(); ++step) {
    text += fmt::format("\n{}: {}\n", step == 0 ? "Start" : fmt::format("Step {}", step),
                        step_sentence(playback, step));
    for (Participant who = 0; who < cells.size(); ++who) {
      std::vector<bool> changed(cells[who].size());
      for (const CellChange& change : playback.steps[step].changes) {
        if (change.who != who) continue;
        cells[who][change.cell] = brief_number_text(type, change.number);
        changed[change.cell] = step > 0;
      }
      text += fmt::format("  {:<{}} {}\n", playback.buffers[who].name, name_width,
                          buffer_line(playback.collective, cells[who], changed, width));
    }
  }
  return text;
}

}  // namespace collsim
