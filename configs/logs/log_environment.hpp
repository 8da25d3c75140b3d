#pragma once

#include <map>
#include <string>
#include <string_view>

#include "configs/document/diagnostic.hpp"

namespace collsim {

struct LoggedValue {
  std::string text;
  Location where;
};

/// NCCL's variables by name, and its version under `version_key`.
using LoggedSettings = std::map<std::string, LoggedValue>;
inline constexpr const char* version_key = "NCCL's version";

/// Follows what NCCL's own messages, shell traces and command lines in a log say of its settings.
class LogEnvironment {
 public:
  void scan(std::string_view line, const Location& where);

  /// Those of the job that has just ended. What the shell exported holds for the next too.
  LoggedSettings end_job();

 private:
  void scan_version(std::string_view line, const Location& where);

  LoggedSettings exported_;
  LoggedSettings of_job_;
};

}  // namespace collsim
