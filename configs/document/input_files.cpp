#include "configs/document/input_files.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cerrno>
#include <mutex>
#include <set>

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

void refuse_if_same(const std::filesystem::path& input, const Field& output) {
  std::error_code absent;
  if (std::filesystem::equivalent(input, output.tree()->text, absent)) {
    output.refuse(fmt::format("cannot write {}: it is an input", in_quotes(output.text())),
                  "choose another path");
  }
}

}  // namespace

struct InputFiles::Record {
  std::mutex guard;
  std::set<std::filesystem::path> inputs;
  std::vector<Field> outputs;
};

InputFiles::InputFiles() : record_{std::make_shared<Record>()} {}

void InputFiles::add(const std::filesystem::path& path) const {
  const std::scoped_lock lock{record_->guard};
  record_->inputs.insert(std::filesystem::current_path() / path);
  for (const Field& output : record_->outputs) refuse_if_same(path, output);
}

void InputFiles::add(const InputFiles& others) const {
  const std::scoped_lock lock{others.record_->guard};
  for (const auto& path : others.record_->inputs) add(path);
}

void InputFiles::add_output(const Field& flag) const {
  const std::scoped_lock lock{record_->guard};
  record_->outputs.push_back(flag);
  for (const auto& input : record_->inputs) refuse_if_same(input, flag);
}

std::string InputFiles::bytes(const std::filesystem::path& path, const Location& named_at,
                              const FileLimit& limit) const {
  add(path);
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

std::string InputFiles::text(const std::filesystem::path& path, const Location& named_at,
                             const FileLimit& limit) const {
  return as_text(bytes(path, named_at, limit), Location::whole(path.string()));
}

std::vector<std::filesystem::path> files_at(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (!std::filesystem::is_directory(path, unreadable)) return {path};
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{
           path, std::filesystem::directory_options::skip_permission_denied, unreadable}) {
    const bool is_hidden =
        ("/" + entry.path().lexically_relative(path).string()).find("/.") != std::string::npos;
    if (entry.is_regular_file(unreadable) && !is_hidden) files.insert(entry.path());
  }
  if (files.empty())
    throw BadInput{Location::whole(path.string()), "this folder has no files", "check the path"};
  return {files.begin(), files.end()};
}

std::string as_text(std::string bytes, const Location& file) {
  auto text = as_utf8(std::move(bytes));
  const auto is_binary = [](unsigned char byte) { return byte != 0 && byte < '\a'; };
  const bool has_nul = text.find('\0') != std::string::npos;
  if (has_nul && std::ranges::any_of(text, is_binary)) {
    throw BadInput{file, "this is not a text file", "save it as plain text, in UTF-8 or UTF-16"};
  }
  text = with_replaced(text, "\uFEFF", "");
  text = with_replaced(text, "\u00A0", " ");
  text = with_replaced(text, "\r\n", "\n");
  text = with_replaced(text, "\r", "\n");
  return has_nul ? without_nuls(text) : text;
}

std::filesystem::path named_file(const Field& field) {
  const Location& where = field.where();
  const std::filesystem::path holder = where.line > 0 ? *where.origin : std::string{};
  return holder.parent_path() / field.text();
}

std::string without_colours(std::string text) {
  for (auto at = text.find("\x1B["); at != std::string::npos; at = text.find("\x1B[", at)) {
    text.erase(at, std::min(text.find_first_not_of("0123456789;", at + 2), text.size()) + 1 - at);
  }
  return text;
}

}  // namespace collsim
