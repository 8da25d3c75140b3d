#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "configs/values/field.hpp"

namespace collsim {

struct FileLimit {
  std::size_t bytes = 0;
  std::string_view hint;  // for a file that is larger
};

inline constexpr std::size_t largest_text_file = std::size_t{32} << 20;
inline constexpr FileLimit scenario_limit{
    largest_text_file, "ranges such as \"g[0-1023]\" and generated clusters keep a file short"};

/// Opens every input and remembers it, so that no output replaces one. Copies share one record,
/// and any thread may use it.
class InputFiles {
 public:
  InputFiles();

  /// Unpacks gzip, and stops at the limit, so a small file cannot fill memory. A file that cannot
  /// be opened is reported at `named_at`.
  [[nodiscard]] std::string bytes(const std::filesystem::path& path, const Location& named_at = {},
                                  const FileLimit& limit = scenario_limit) const;
  /// Gives UTF-8 with "\n" line ends, however the file was saved: with a byte-order mark, as
  /// UTF-16, with CRLF or with no-break spaces.
  [[nodiscard]] std::string text(const std::filesystem::path& path, const Location& named_at = {},
                                 const FileLimit& limit = scenario_limit) const;

  /// Counts a file as an input, though this command may not open it.
  void add(const std::filesystem::path& path) const;
  void add(const InputFiles& others) const;
  /// Refuses the flag if it names an input, now or when that input is opened.
  void add_output(const Field& flag) const;

 private:
  struct Record;
  std::shared_ptr<Record> record_;
};

/// What `InputFiles::text` makes of a file's bytes.
std::string as_text(std::string bytes, const Location& file);

/// The file itself, or all below a folder that are not hidden, by name.
std::vector<std::filesystem::path> files_at(const std::filesystem::path& path);

/// The path in a field: relative to the file that holds it, or from a flag, to the working
/// directory.
std::filesystem::path named_file(const Field& field);

/// Without a terminal's escape sequences for colour and style.
std::string without_colours(std::string text);

}  // namespace collsim
