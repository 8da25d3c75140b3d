#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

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

}  // namespace collsim
