#pragma once

#include <algorithm>
#include <string_view>

#include "configs/document/diagnostic.hpp"
#include "configs/document/spelling.hpp"

namespace collsim {

/// Calls `visit(line, where)` with each line that is neither blank nor a comment, trimmed.
template <class Visit>
void each_topology_line(std::string_view text, Location where, const Visit& visit) {
  where.column = 1;
  for (where.line = 1; !text.empty(); ++where.line) {
    const auto end = std::min(text.find('\n'), text.size());
    const auto line = trimmed(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    if (!line.empty() && !line.starts_with('#')) visit(line, where);
  }
}

/// The words of a line, up to any comment.
inline Words blank_parted_words(std::string_view line) {
  constexpr std::string_view blanks = " \t\r";
  Words words;
  line = line.substr(0, line.find('#'));
  for (auto at = line.find_first_not_of(blanks); at != std::string_view::npos;) {
    const auto end = line.find_first_of(blanks, at);
    words.push_back(line.substr(at, end - at));
    at = line.find_first_not_of(blanks, end);
  }
  return words;
}

}  // namespace collsim
