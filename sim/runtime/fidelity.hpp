#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace collsim {

/// The timing model: an event for every message, or one flow for each call. Of two that a study's
/// parts would each choose, the later serves them all.
enum class Fidelity : std::uint8_t { automatic, messages, calls };

inline constexpr auto fidelity_names =
    std::to_array<std::string_view>({"auto", "messages", "calls"});

constexpr std::string_view name_of(Fidelity model) { return fidelity_names.at(std::size_t(model)); }

}  // namespace collsim
