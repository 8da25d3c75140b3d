#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "configs/document/diagnostic.hpp"

namespace collsim {

struct FileLimit {
  std::size_t bytes = 0;
  std::string_view hint;  // for a file that is larger
};

/// A file's bytes, unpacked if it is gzip. Unpacking stops at the limit, so a small file cannot
/// fill memory. A file that cannot be opened is reported at `named_at`.
std::string read_binary_file(const std::filesystem::path& path, const Location& named_at,
                             const FileLimit& limit);

}  // namespace collsim
