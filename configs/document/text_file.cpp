#include "configs/document/text_file.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <string_view>

namespace collsim {
namespace {

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const auto high = static_cast<unsigned char>(bytes[big_endian ? at : at + 1]);
    const auto low = static_cast<unsigned char>(bytes[big_endian ? at + 1 : at]);
    units += static_cast<char16_t>(high << 8 | low);
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

/// Without a byte-order mark, UTF-16 shows in the zero byte of its first, ASCII, character.
std::string as_utf8(std::string bytes) {
  if (bytes.size() < 2 || (bytes[0] == '\0' && bytes[1] == '\0')) return bytes;
  if (bytes.starts_with("\xFE\xFF") || bytes[0] == '\0') return from_utf16(bytes, true);
  if (bytes.starts_with("\xFF\xFE") || bytes[1] == '\0') return from_utf16(bytes, false);
  return bytes;
}

std::string with_replaced(std::string_view text, std::string_view old, std::string_view fresh) {
  std::string result;
  for (auto at = text.find(old); at != std::string_view::npos; at = text.find(old)) {
    result.append(text.substr(0, at)).append(fresh);
    text.remove_prefix(at + old.size());
  }
  return result.append(text);
}

}  // namespace

std::string read_text_file(const std::filesystem::path& path, const Location& named_at,
                           const FileLimit& limit) {
  auto text = as_utf8(read_binary_file(path, named_at, limit));
  // A crash, or two writers on NFS, leaves NULs in a log. A binary file has other control bytes
  // too.
  const auto is_binary = [](unsigned char byte) { return byte < '\a'; };
  if (std::erase(text, '\0') > 0 && (text.empty() || std::ranges::any_of(text, is_binary))) {
    throw BadInput{Location::whole(path.string()), "this is not a text file",
                   "save it as plain text, in UTF-8 or UTF-16"};
  }
  text = with_replaced(text, "\uFEFF", "");
  text = with_replaced(text, "\u00A0", " ");
  text = with_replaced(text, "\r\n", "\n");
  return with_replaced(text, "\r", "\n");
}

}  // namespace collsim
