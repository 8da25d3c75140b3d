#include "configs/document/yaml_screen.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <utility>
#include <vector>

namespace collsim {
namespace {

/// Where the quote that opens at `at` closes, or the line's size.
std::size_t end_of_quote(std::string_view line, std::size_t at) {
  const char quote = line[at];
  for (++at; at < line.size(); ++at) {
    const bool escapes = quote == '"' ? line[at] == '\\' : line.substr(at).starts_with("''");
    if (escapes) {
      ++at;
    } else if (line[at] == quote) {
      return at;
    }
  }
  return line.size();
}

class YamlScreen {
 public:
  explicit YamlScreen(Location start) : start_{std::move(start)} {}

  std::string next_line(std::string line) {
    ++line_;
    const auto indent = line.find_first_not_of(" \t");
    if (indent == std::string::npos || line[indent] == '#') return {};
    const bool indent_counts = open_.empty() && indent > 0;
    if (block_owner_ && indent <= *block_owner_) block_owner_.reset();
    if (indent_counts && !block_owner_) note_indent(line.front());
    const auto tabs = indent_counts ? std::ranges::count(line.substr(0, indent), '\t') : 0;
    std::ranges::replace(line, '\t', ' ');
    if (!block_owner_) scan(line);
    // A tab is two columns, the width of the "- " that it may have to line up with.
    return line.insert(0, tabs, ' ');
  }

  void finish() const {
    if (open_.empty()) return;
    throw BadInput{open_.back().second,
                   fmt::format("this '{}' is never closed", open_.back().first),
                   fmt::format("add the '{}'", closer())};
  }

 private:
  [[nodiscard]] Location at_column(std::size_t index) const {
    return position_in(start_, line_, static_cast<int>(index) + 1);
  }

  [[nodiscard]] char closer() const { return open_.back().first == '[' ? ']' : '}'; }

  void note_indent(char blank) {
    if (indents_with_ != 0 && indents_with_ != blank) {
      throw BadInput{at_column(0), "some lines are indented with tabs and some with spaces",
                     "a tab's width is unknown, so indent with spaces throughout"};
    }
    indents_with_ = blank;
  }

  void scan(std::string_view line) {
    constexpr std::string_view before_values = "[{,:-";
    char previous = ',';
    for (std::size_t at = 0; at < line.size(); ++at) {
      const char letter = line[at];
      if (letter == '#' && line[at - 1] == ' ') return;
      if (open_.empty() && std::string_view{" -:\"'[{"}.find(letter) == std::string::npos) {
        at = skip_unquoted(line, at) - 1;
        continue;
      }
      if ((letter == '"' || letter == '\'') && before_values.find(previous) != std::string::npos) {
        at = skip_quote(line, at);
      } else if (letter == '[' || letter == '{') {
        open_bracket(line, at);
      } else if (letter == ']' || letter == '}') {
        close_bracket(letter);
      }
      if (letter != ' ') previous = letter;
    }
  }

  /// Outside brackets, only the start of a value can open a quote or a bracket.
  std::size_t skip_unquoted(std::string_view line, std::size_t at) {
    if (line[at] == '&' || line[at] == '!') return std::min(line.find(' ', at), line.size());
    if ((line[at] == '|' || line[at] == '>') && at >= 2) {
      block_owner_ = std::min(line.find_first_not_of(" -"), at - 2);
    }
    return std::min({line.find(": ", at), line.find(" #", at), line.size()});
  }

  [[nodiscard]] std::size_t skip_quote(std::string_view line, std::size_t at) const {
    const auto end = end_of_quote(line, at);
    if (end < line.size()) return end;
    throw BadInput{at_column(at), "this quote is never closed", "close it on the same line"};
  }

  void open_bracket(std::string_view line, std::size_t at) {
    const bool within_name = at > 0 && std::isalnum(static_cast<unsigned char>(line[at - 1])) != 0;
    if (line[at] == '[' && within_name && !open_.empty()) {
      throw BadInput{at_column(at), "a range inside brackets or braces needs quotes",
                     "write it as [\"g[0-7]\"]"};
    }
    if (open_.size() == deepest_nesting) refuse_nesting(at_column(at));
    open_.emplace_back(line[at], at_column(at));
  }

  void close_bracket(char letter) {
    if (open_.empty()) return;
    if (letter != closer()) finish();
    open_.pop_back();
  }

  Location start_;
  int line_ = 0;
  char indents_with_ = 0;
  /// Within a `|` or `>` block of text: the column of the key or dash that owns it.
  std::optional<std::size_t> block_owner_;
  std::vector<std::pair<char, Location>> open_;
};

}  // namespace

Location position_in(const Location& start, int line, int column) {
  return start.line == 0 ? start : Location{start.origin, line, column};
}

void refuse_nesting(const Location& where) {
  throw BadInput{where, fmt::format("values nest deeper than the limit of {}", deepest_nesting),
                 "look for brackets that are never closed"};
}

std::string screened_yaml(std::string_view text, const Location& start) {
  YamlScreen screen{start};
  std::string clean;
  while (!text.empty()) {
    const auto line = text.substr(0, text.find('\n'));
    clean.append(screen.next_line(std::string{line})).push_back('\n');
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  screen.finish();
  // The parser notices an open quote only where no line end follows.
  clean.erase(clean.find_last_not_of(" \n") + 1);
  return clean;
}

}  // namespace collsim
