#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "configs/document/diagnostic.hpp"

namespace collsim {

/// What nccl-tests printed while it wrote this file with -J. None if the text is no such JSON.
std::optional<std::string> printed_form(std::string_view text, const Location& file);

}  // namespace collsim
