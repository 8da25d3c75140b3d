#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "configs/document/binary_file.hpp"

namespace collsim {

inline constexpr std::size_t largest_text_file = std::size_t{32} << 20;
inline constexpr FileLimit scenario_limit{
    largest_text_file, "ranges such as \"g[0-1023]\" and generated clusters keep a file short"};

/// A file as UTF-8 with "\n" line ends, however it was saved: with a byte-order mark, as UTF-16,
/// with CRLF or with no-break spaces. A file that cannot be opened is reported at `named_at`.
std::string read_text_file(const std::filesystem::path& path, const Location& named_at,
                           const FileLimit& limit = scenario_limit);

/// Without a terminal's escape sequences for colour and style.
std::string without_colours(std::string text);

}  // namespace collsim
