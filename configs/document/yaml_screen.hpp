#pragma once

#include <string>
#include <string_view>

#include "configs/document/diagnostic.hpp"

namespace collsim {

inline constexpr std::size_t deepest_nesting = 64;

/// A position in the text that begins at `start`. Text without lines is one place.
Location position_in(const Location& start, int line, int column);

[[noreturn]] void refuse_nesting(const Location& where);

/// The text with tabs as spaces. Refuses, at their true place, the slips that the parser would
/// swallow or report far away: open quotes and brackets, bare ranges and endless nesting.
std::string screened_yaml(std::string_view text, const Location& start);

}  // namespace collsim
