#pragma once

#include <string>
#include <string_view>

namespace collsim {

/// A CSV cell that a spreadsheet keeps as text.
std::string csv_text(std::string_view text);

}  // namespace collsim
