#pragma once

#include <filesystem>

#include "configs/values/field.hpp"

namespace collsim {

/// The path in a field: relative to the file that holds it, or from a flag, to the working
/// directory.
inline std::filesystem::path named_file(const Field& field) {
  const Location& where = field.where();
  const std::filesystem::path holder = where.line > 0 ? *where.origin : std::string{};
  return holder.parent_path() / field.text();
}

}  // namespace collsim
