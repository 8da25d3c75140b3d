#include "configs/document/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>
#include <utility>

namespace collsim {
namespace {

/// Insertions, deletions, changes and swaps of neighbours (optimal string alignment).
std::size_t edits_between(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  auto above = row;
  auto two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

Location Location::whole(std::string origin) {
  return {.origin = std::make_shared<const std::string>(std::move(origin))};
}

std::string to_text(const Location& where) {
  if (!where.origin) return "collsim";
  if (where.line == 0) return *where.origin;
  return fmt::format("{}:{}:{}", *where.origin, where.line, where.column);
}

std::string to_text(const Diagnostic& diagnostic, std::string_view severity) {
  auto text = fmt::format("{}: {}: {}\n", to_text(diagnostic.where), severity, diagnostic.problem);
  if (!diagnostic.hint.empty()) text += fmt::format("  hint: {}\n", diagnostic.hint);
  return text;
}

BadInput::BadInput(Location where, std::string problem, std::string hint)
    : std::runtime_error{to_text({where, problem, hint}, "error")},
      diagnostic{std::move(where), std::move(problem), std::move(hint)} {}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 120;
  std::string shown = "'";
  for (const char letter : text.substr(0, longest)) {
    shown += std::iscntrl(static_cast<unsigned char>(letter)) != 0 ? '?' : letter;
  }
  return shown + (text.size() > longest ? "...'" : "'");
}

std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

Words split_at(std::string_view text, char separator) {
  Words parts;
  for (auto at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string plain_spelling(std::string_view name) {
  auto plain = lower_case(name);
  std::erase_if(plain, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  return plain;
}

std::string plain_key(std::string_view key) {
  static constexpr auto other_forms = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"algo", "algorithm"},
      {"bw", "bandwidth"},
      {"datatype", "dtype"},
      {"iters", "iterations"},
      {"operation", "op"},
      {"redop", "reduction"},
  });
  auto plain = plain_spelling(key);
  for (const auto& [form, meaning] : other_forms) {
    if (plain == form) return std::string{meaning};
  }
  return plain;
}

std::optional<std::string_view> nearest_word(std::string_view word,
                                             std::span<const std::string_view> known) {
  const auto typed = plain_spelling(word);
  std::optional<std::string_view> nearest;
  std::size_t to_beat = std::clamp<std::size_t>(typed.size() / 3, 1, 3) + 1;
  for (const auto candidate : known) {
    const auto plain = plain_spelling(candidate);
    if (typed.size() >= plain.size() + to_beat || plain.size() >= typed.size() + to_beat) continue;
    if (const auto edits = edits_between(typed, plain); edits < to_beat) {
      nearest = candidate;
      to_beat = edits;
    }
  }
  return nearest;
}

std::string suggestion(std::string_view word, std::span<const std::string_view> known) {
  if (const auto nearest = nearest_word(word, known)) {
    return "did you mean " + in_quotes(*nearest) + "?";
  }
  constexpr std::size_t most_shown = 20;
  std::string choices;
  for (const auto choice : known.first(std::min(known.size(), most_shown))) {
    choices.append(choices.empty() ? "" : ", ").append(choice);
  }
  return "expected one of: " + choices + (known.size() > most_shown ? ", ..." : "");
}

}  // namespace collsim
