#include "reports/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

namespace collsim {
namespace {

[[noreturn]] void fail_to_write(const std::filesystem::path& path, std::string_view cause) {
  throw WriteFailure{fmt::format("cannot write '{}': {}", path.string(), cause)};
}

std::error_code last_system_error() { return {errno == 0 ? EIO : errno, std::generic_category()}; }

std::error_code write_in_place(const std::filesystem::path& path, std::string_view text,
                               std::ios::openmode mode) {
  errno = 0;
  std::ofstream file{path, std::ios::binary | mode};
  file << text;
  file.close();
  return file ? std::error_code{} : last_system_error();
}

/// A pipe, a device, or a file that the shell has opened for this program's own output.
bool is_stream(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::is_other(path, absent) ||
         std::filesystem::equivalent(path, "/dev/stdout", absent) ||
         std::filesystem::equivalent(path, "/dev/stderr", absent);
}

/// Where the links from `path` end, even if no file is there yet.
std::filesystem::path end_of_links(std::filesystem::path path, std::error_code& error) {
  constexpr int most_links = 40;  // as in Linux
  for (int links = 0; links < most_links; ++links) {
    std::error_code no_link;
    const auto next = std::filesystem::read_symlink(path, no_link);
    if (no_link) return path;
    path = path.parent_path() / next;
  }
  error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
  return path;
}

/// A link to the file stays, and so do the file's permissions.
std::error_code replace_file(const std::filesystem::path& path, std::string_view text) {
  std::error_code error;
  const auto target = end_of_links(path, error);
  if (error) return error;
  const auto draft = fmt::format("{}.{}.part", target.string(), getpid());
  error = write_in_place(draft, text, std::ios::trunc);
  std::error_code ignored;
  if (const auto old = std::filesystem::status(target, ignored); std::filesystem::exists(old)) {
    std::filesystem::permissions(draft, old.permissions(), ignored);
  }
  if (!error) std::filesystem::rename(draft, target, error);
  if (error) std::filesystem::remove(draft, ignored);
  return error;
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path) : path_{std::move(path)} {
  std::error_code absent;
  if (!path_.has_filename() || std::filesystem::is_directory(path_, absent)) {
    fail_to_write(path_, "it is not the name of a file");
  }
  const auto nearest = std::filesystem::exists(path_, absent) ? path_ : path_.parent_path() / ".";
  if (access(nearest.c_str(), W_OK) != 0) fail_to_write(path_, last_system_error().message());
}

void OutputFile::write(std::string_view text) const {
  const auto error =
      is_stream(path_) ? write_in_place(path_, text, std::ios::app) : replace_file(path_, text);
  if (error) fail_to_write(path_, error.message());
}

std::optional<std::filesystem::path> file_replaced_by(const std::filesystem::path& path) {
  if (is_stream(path)) return std::nullopt;
  std::error_code error;
  const auto target = std::filesystem::absolute(end_of_links(path, error), error);
  auto file = std::filesystem::weakly_canonical(target, error);
  return error ? std::nullopt : std::optional{std::move(file)};
}

}  // namespace collsim
