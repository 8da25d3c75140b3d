#pragma once

#include <string_view>

namespace collsim {

/// "0.1.0"
std::string_view version();

}  // namespace collsim
