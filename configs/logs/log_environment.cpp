#include "configs/logs/log_environment.hpp"

#include <fmt/format.h>

#include <utility>

#include "configs/logs/log_layout.hpp"

namespace collsim {
namespace {

/// The rest of the line after `mark`, or nothing.
std::string_view text_after(std::string_view line, std::string_view mark) {
  const auto at = line.find(mark);
  return at == std::string_view::npos ? std::string_view{} : line.substr(at + mark.size());
}

std::string without_quotes(std::string text) {
  std::erase_if(text, [](char letter) { return letter == '"' || letter == '\''; });
  return text;
}

}  // namespace

// "NCCL version 2.22.3+cuda12.6", "RCCL version : 2.22.3-HEAD" or "nccl-library=22203"
void LogEnvironment::scan_version(std::string_view line, const Location& where) {
  if (const auto code = text_after(line, "nccl-library=").substr(0, 5);
      code.size() == 5 && all_digits(code)) {
    exported_[version_key] = {
        fmt::format("{}.{}", code.front(), std::stoi(std::string{code.substr(1, 2)})), where};
  }
  const auto rest = text_after(line, "CCL version ");
  if (const auto at = rest.find_first_not_of(": ");
      at < rest.size() && rest.substr(at).starts_with("2."))
    exported_[version_key] = {blank_separated(rest.substr(at)).front(), where};
}

void LogEnvironment::scan(std::string_view line, const Location& where) {
  scan_version(line, where);
  if (line.find("NCCL_") == std::string_view::npos) return;
  if (auto value = trimmed(text_after(line, " set by environment to ")); !value.empty()) {
    const auto name = line.substr(line.find("NCCL_"));
    if (value.ends_with('.')) value.remove_suffix(1);
    of_job_[std::string{name.substr(0, name.find(' '))}] = {std::string{value}, where};
    return;
  }
  const bool is_for_one_command = line.find("_perf") != std::string_view::npos;
  // Slurm's --export=ALL,A=1,B=2 parts its variables by commas.
  std::string parted{line};
  for (auto at = parted.find("NCCL_", 1); at != std::string::npos;
       at = parted.find("NCCL_", at + 1)) {
    if (parted[at - 1] == ',' || parted[at - 1] == '=') parted[at - 1] = ' ';
  }
  const Cells words = blank_separated(parted);
  if (line.find("] NCCL ") != std::string_view::npos ||
      (words.front().starts_with('#') && !is_for_one_command))
    return;
  const bool unsets = line.find("unset ") != std::string_view::npos;
  for (const std::string& quoted : words) {
    const std::string word = without_quotes(quoted);
    const auto equals = word.find('=');
    if (!word.starts_with("NCCL_")) continue;
    if (unsets || equals + 1 == word.size()) {
      exported_.erase(word.substr(0, equals));
    } else if (equals != std::string::npos) {
      (is_for_one_command ? of_job_ : exported_)[word.substr(0, equals)] = {word.substr(equals + 1),
                                                                            where};
    }
  }
}

LoggedSettings LogEnvironment::end_job() {
  LoggedSettings all = std::exchange(of_job_, {});
  all.insert(exported_.begin(), exported_.end());
  return all;
}

}  // namespace collsim
