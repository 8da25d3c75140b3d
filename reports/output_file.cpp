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

std::error_code write_in_place(const std::filesystem::path& path, std::string_view text) {
  errno = 0;
  std::ofstream file{path, std::ios::binary};
  file << text;
  file.close();
  return file ? std::error_code{} : last_system_error();
}

/// Through a link, so that the link stays.
std::error_code replace_file(const std::filesystem::path& path, std::string_view text) {
  std::error_code error;
  const auto target = std::filesystem::weakly_canonical(path, error);
  if (error) return error;
  const auto draft = fmt::format("{}.{}.part", target.string(), getpid());
  error = write_in_place(draft, text);
  if (!error) std::filesystem::rename(draft, target, error);
  std::error_code ignored;
  if (error) std::filesystem::remove(draft, ignored);
  return error;
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path, const std::vector<std::filesystem::path>& inputs)
    : path_{std::move(path)} {
  std::error_code absent;
  for (const auto& input : inputs) {
    if (std::filesystem::equivalent(path_, input, absent)) fail_to_write(path_, "it is an input");
  }
  if (!path_.has_filename() || std::filesystem::is_directory(path_, absent)) {
    fail_to_write(path_, "it is not the name of a file");
  }
  const auto nearest = std::filesystem::exists(path_, absent) ? path_ : path_.parent_path() / ".";
  if (access(nearest.c_str(), W_OK) != 0) fail_to_write(path_, last_system_error().message());
}

void OutputFile::write(std::string_view text) const {
  std::error_code absent;
  const bool is_stream = std::filesystem::is_other(path_, absent);  // a pipe or a device
  if (const auto error = is_stream ? write_in_place(path_, text) : replace_file(path_, text)) {
    fail_to_write(path_, error.message());
  }
}

}  // namespace collsim
