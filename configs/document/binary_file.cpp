#include "configs/document/binary_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

namespace collsim {

std::string read_binary_file(const std::filesystem::path& path, const Location& named_at,
                             const FileLimit& limit) {
  const auto name = in_quotes(path.string());
  const auto unreadable = [&] {
    return BadInput{named_at,
                    fmt::format("cannot read {}: {}", name, std::generic_category().message(errno)),
                    "a path within a file is relative to that file"};
  };
  // zlib passes a file that is not gzip through as it is.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file{gzopen(path.c_str(), "rb"), gzclose};
  if (!file) throw unreadable();
  std::string bytes;
  std::array<char, 1 << 16> block{};
  for (int count = 0; (count = gzread(file.get(), block.data(), block.size())) > 0;) {
    if (bytes.size() + count > limit.bytes) {
      throw BadInput{named_at,
                     fmt::format("{} is larger than the limit of {} MiB", name, limit.bytes >> 20),
                     std::string{limit.hint}};
    }
    bytes.append(block.data(), count);
  }
  int error = Z_OK;
  gzerror(file.get(), &error);
  if (error == Z_ERRNO) throw unreadable();
  if (error != Z_OK) {
    throw BadInput{Location::whole(path.string()), "this gzip file is damaged or cut short",
                   "copy it again from where it was written"};
  }
  return bytes;
}

}  // namespace collsim
