#include "configs/logs/iteration_log.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

#include "configs/document/input_files.hpp"
#include "sim/studies/common/statistics.hpp"

namespace collsim {
namespace {

struct LoggedLine {
  std::int64_t step = 0;
  double amount = 0;  // Megatron's seconds a step, or torchtitan's seconds a token
  double batch = 0;
  std::optional<double> time_of_day;
};

std::optional<double> time_of_day_in(const std::string& line) {
  static const std::regex stamp{R"((\d\d):(\d\d):(\d\d)(?:[.,](\d{1,9}))?)"};
  std::smatch found;
  if (!std::regex_search(line, found, stamp)) return std::nullopt;
  return 3600 * std::stod(found[1]) + 60 * std::stod(found[2]) + std::stod(found[3]) +
         std::stod("0" + found.str(4)) / std::pow(10, found.length(4));
}

std::int64_t step_after(std::string_view label, std::string_view line) {
  return std::llround(std::clamp(number_after(label, line), 0.0, 1e12));
}

std::optional<LoggedLine> logged_line(std::string_view line) {
  const double seconds =
      number_after("per iteration (ms):", line) / 1000 + number_after("per iteration (s):", line);
  if (seconds > 0)
    return {{step_after("iteration ", line), seconds, number_after("global batch size:", line)}};
  if (line.find("tps:") == std::string_view::npos || step_after("step:", line) == 0)
    return std::nullopt;
  std::string plain{line};
  std::erase(plain, ',');
  const double rate = number_after("tps:", plain);
  if (rate <= 0) return std::nullopt;
  return {{step_after("step:", line), 1 / rate, -1, time_of_day_in(std::string{line})}};
}

/// torchtitan does not print them, but its rates and the times of its lines tell.
double tokens_a_step(std::span<const LoggedLine> lines, const Location& file) {
  constexpr double day = 86400;
  std::vector<double> counts;
  for (std::size_t at = 1; at < lines.size(); ++at) {
    const auto& [step, per_token, batch, time] = lines[at];
    const LoggedLine& before = lines[at - 1];
    if (time && before.time_of_day && step > before.step)
      counts.push_back(std::fmod(*time - *before.time_of_day + day, day) / (step - before.step) /
                       per_token);
  }
  if (!counts.empty() && median_of(counts) > 0) return median_of(counts);
  throw BadInput{file, "this log gives tokens a second, and no two lines with a time of day",
                 "give the lines whole"};
}

}  // namespace

double number_after(std::string_view label, std::string_view line) {
  const auto at = line.find(label);
  if (at == std::string_view::npos) return 0;
  return leading_number(trimmed(line.substr(at + label.size()))).value_or(NumberWithUnit{}).number;
}

bool read_logged_steps(const std::string& text, const Location& file, std::vector<StepTime>& steps,
                       double full_batch) {
  const std::string plain = without_colours(text);
  std::vector<LoggedLine> lines;
  for (const std::string_view written : split_at(plain, '\n')) {
    auto line = logged_line(written);
    if (line && line->step == 0) line->step = lines.empty() ? 1 : lines.back().step + 1;
    // Several ranks may print the same step.
    if (line && (lines.empty() || line->step != lines.back().step)) lines.push_back(*line);
  }
  if (lines.empty()) return false;
  const double scale = lines.back().batch < 0 ? tokens_a_step(lines, file) : 1;
  for (std::int64_t before = 0; const LoggedLine& line : lines) {
    const std::int64_t first = before > 0 && before < line.step ? before + 1 : line.step;
    if (line.batch <= 0 || line.batch >= std::max(full_batch, lines.back().batch))
      steps.push_back({first, line.step, Seconds{line.amount * scale}});
    before = line.step;
  }
  return true;
}

}  // namespace collsim
