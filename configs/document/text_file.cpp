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

/// Without a byte-order mark, UTF-16 shows in the zero bytes of its first, ASCII, characters.
std::string as_utf8(std::string bytes) {
  if (bytes.size() < 4) return bytes;
  const auto is_zero = [&](std::size_t at) { return bytes[at] == '\0'; };
  if (bytes.starts_with("\xFE\xFF") || (is_zero(0) && !is_zero(1) && is_zero(2)))
    return from_utf16(bytes, true);
  if (bytes.starts_with("\xFF\xFE") || (!is_zero(0) && is_zero(1) && is_zero(3)))
    return from_utf16(bytes, false);
  return bytes;
}

/// A crash, or two writers on NFS, leaves NULs in a log. Those that may stand for lost characters
/// become a mark that no reader takes for a part of a value.
std::string without_nuls(std::string_view text) {
  std::string kept;
  for (std::size_t at = 0; (at = text.find('\0')) != std::string_view::npos;) {
    kept.append(text.substr(0, at));
    const std::size_t end = std::min(text.find_first_not_of('\0', at), text.size());
    const bool starts_line = kept.empty() || kept.back() == '\n';
    const bool is_stray = end == at + 1 && (end == text.size() || text[end] == '\n');
    if (!starts_line && !is_stray) kept += "\uFFFD";
    text.remove_prefix(end);
  }
  return kept.append(text);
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
  const auto is_binary = [](unsigned char byte) { return byte != 0 && byte < '\a'; };
  const bool has_nul = text.find('\0') != std::string::npos;
  if (has_nul && std::ranges::any_of(text, is_binary)) {
    throw BadInput{Location::whole(path.string()), "this is not a text file",
                   "save it as plain text, in UTF-8 or UTF-16"};
  }
  text = with_replaced(text, "\uFEFF", "");
  text = with_replaced(text, "\u00A0", " ");
  text = with_replaced(text, "\r\n", "\n");
  text = with_replaced(text, "\r", "\n");
  return has_nul ? without_nuls(text) : text;
}

std::string without_colours(std::string text) {
  for (auto at = text.find("\x1B["); at != std::string::npos; at = text.find("\x1B[", at)) {
    text.erase(at, std::min(text.find_first_not_of("0123456789;", at + 2), text.size()) + 1 - at);
  }
  return text;
}

}  // namespace collsim
