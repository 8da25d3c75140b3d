#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace collsim {

/// Says which file and why.
struct WriteFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A file that is written whole or not at all. Make it before the work, so that a bad path is
/// refused at once.
class OutputFile {
 public:
  /// Throws for a path that cannot be written.
  explicit OutputFile(std::filesystem::path path);

  void write(std::string_view text) const;

 private:
  std::filesystem::path path_;
};

/// The one path of the file that writing to `path` would replace. None for a pipe or a device.
std::optional<std::filesystem::path> file_replaced_by(const std::filesystem::path& path);

}  // namespace collsim
