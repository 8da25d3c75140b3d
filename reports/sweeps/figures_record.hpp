#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/studies/sweep/figures.hpp"

namespace collsim {

/// One line of JSON that reads back to the same bits: how figures are stored, and sent between
/// machines.
std::string to_record(const Figures& figures);
/// None where the text is no such record.
std::optional<Figures> from_record(std::string_view record);

}  // namespace collsim
