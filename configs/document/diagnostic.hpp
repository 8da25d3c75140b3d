#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace collsim {

/// Where the user wrote something.
struct Location {
  /// A file's path, a preset, or a flag such as "--set seed=2". Null for the command as a whole.
  std::shared_ptr<const std::string> origin;
  int line = 0;  // from 1; 0 where the origin has no lines
  int column = 0;

  static Location whole(std::string origin);
};

struct Diagnostic {
  Location where;
  std::string problem;
  std::string hint;
};

/// "pod.yaml:14:5"
std::string to_text(const Location& where);
/// "pod.yaml:14:5: error: problem", then a line with the hint.
std::string to_text(const Diagnostic& diagnostic, std::string_view severity);

struct BadInput : std::runtime_error {
  BadInput(Location where, std::string problem, std::string hint);

  Diagnostic diagnostic;
};

/// Users' text within a message: in quotes, on one line, and cut where it is long.
std::string in_quotes(std::string_view text);

using Words = std::vector<std::string_view>;

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
Words split_at(std::string_view text, char separator);
bool all_digits(std::string_view text);

/// What the spellings of one name share: "AllReduce" and "all-reduce" are both "allreduce".
std::string plain_spelling(std::string_view name);
/// The same for a key, which may also be a well-known short form such as "algo".
std::string plain_key(std::string_view key);

/// The known word that `word` most likely is a slip for.
std::optional<std::string_view> nearest_word(std::string_view word,
                                             std::span<const std::string_view> known);
/// A hint: the nearest word, or else the choices.
std::string suggestion(std::string_view word, std::span<const std::string_view> known);

}  // namespace collsim
