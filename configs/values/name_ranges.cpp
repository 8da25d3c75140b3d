#include "configs/values/name_ranges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <iterator>

namespace collsim {
namespace {

constexpr std::size_t longest_name = 255;

struct NumberRun {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::size_t width = 0;  // "08" pads to two digits
};

/// Plain text, and the brackets after it if there are any.
struct NamePart {
  std::string_view text;
  std::vector<NumberRun> runs;
};

using NamePattern = std::vector<NamePart>;

[[noreturn]] void refuse_range(const Field& field, std::string_view cause) {
  field.refuse(fmt::format("{} is not a name or a range: {}", in_quotes(field.text()), cause),
               R"(ranges look like "g[0-7]" or "node[01-04,09]")");
}

NumberRun parse_run(const Field& field, std::string_view text) {
  const auto ends = split_at(text, '-');
  const auto first = trimmed(ends.front());
  const auto last = trimmed(ends.back());
  if (ends.size() > 2 || !all_digits(first) || !all_digits(last)) {
    refuse_range(field, "brackets hold numbers");
  }
  if (std::max(first.size(), last.size()) > 18) refuse_range(field, "a number is too long");
  const NumberRun run{std::stoll(std::string{first}), std::stoll(std::string{last}), first.size()};
  if (run.last < run.first) refuse_range(field, "it runs backward");
  return run;
}

NamePattern parse_pattern(const Field& field, std::string_view text) {
  if (text.empty()) refuse_range(field, "a name is empty");
  if (const auto ends = split_at(text, '-');
      ends.size() == 2 && std::ranges::all_of(ends, all_digits)) {
    return {{{}, {parse_run(field, text)}}};
  }
  NamePattern pattern;
  std::size_t length = 0;
  while (!text.empty()) {
    const auto open = text.find('[');
    const auto close = text.find(']');
    auto& part = pattern.emplace_back(NamePart{text.substr(0, open)});
    length += part.text.size() + 1;
    if (length > longest_name) refuse_range(field, "it is too long");
    if (open == close) break;
    if (close < open || close == std::string::npos) refuse_range(field, "a bracket has no partner");
    for (const auto run : split_at(text.substr(open + 1, close - open - 1), ',')) {
      part.runs.push_back(parse_run(field, run));
    }
    text.remove_prefix(close + 1);
  }
  return pattern;
}

/// Commas outside brackets part the patterns.
std::vector<NamePattern> parse_patterns(const Field& field) {
  const auto text = field.text();
  std::vector<NamePattern> patterns;
  std::size_t begin = 0;
  bool in_brackets = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (std::iscntrl(static_cast<unsigned char>(text[at])) != 0) {
      refuse_range(field, "it holds a control character");
    }
    if (text[at] == '[' || text[at] == ']') in_brackets = text[at] == '[';
    if (text[at] != ',' || in_brackets) continue;
    patterns.push_back(parse_pattern(field, trimmed(text.substr(begin, at - begin))));
    begin = at + 1;
  }
  patterns.push_back(parse_pattern(field, trimmed(text.substr(begin))));
  return patterns;
}

/// A double, as the count may outgrow any integer.
double count_names(const NamePattern& pattern) {
  double names = 1;
  for (const auto& part : pattern) {
    double numbers = 0;
    for (const auto& run : part.runs) numbers += static_cast<double>(run.last - run.first + 1);
    names *= std::max(numbers, 1.0);
  }
  return names;
}

std::vector<std::string> followed_by(const std::vector<std::string>& stems, const NamePart& part) {
  std::vector<std::string> names;
  for (const auto& stem : stems) {
    if (part.runs.empty()) names.push_back(stem + std::string{part.text});
    for (const auto& run : part.runs) {
      for (auto number = run.first; number <= run.last; ++number) {
        names.push_back(fmt::format("{}{}{:0{}}", stem, part.text, number, run.width));
      }
    }
  }
  return names;
}

}  // namespace

std::optional<std::vector<std::string>> expand_names(const Field& field, std::int64_t most) {
  const auto patterns = parse_patterns(field);
  double count = 0;
  for (const auto& pattern : patterns) count += count_names(pattern);
  if (count > static_cast<double>(most)) return std::nullopt;

  std::vector<std::string> all;
  for (const auto& pattern : patterns) {
    std::vector<std::string> names(1);
    for (const auto& part : pattern) names = followed_by(names, part);
    std::ranges::move(names, std::back_inserter(all));
  }
  return all;
}

}  // namespace collsim
