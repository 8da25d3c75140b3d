#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace collsim {

/// Bad input found below the reader, which turns `key` into a place in the user's file.
struct InvalidConfig : std::runtime_error {
  InvalidConfig(std::string key, const std::string& problem, std::string hint)
      : std::runtime_error{problem}, key{std::move(key)}, hint{std::move(hint)} {}

  std::string key;  // as `--set` spells it: "collective.algorithm", "faults.0.link"
  std::string hint;
};

}  // namespace collsim
