#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace collsim {

/// Sorts names as people do: "node9" before "node10".
std::string natural_key(std::string_view name);

/// The ranges that expand to `names`, in their order: "n[01-04,09]", "m3".
std::vector<std::string> as_ranges(std::span<const std::string> names);

/// Hands out names that an explicit cluster takes: plain characters, no number, and none twice.
class NameGiver {
 public:
  std::string give(std::string_view wanted);

 private:
  std::unordered_map<std::string, int> uses_;
};

}  // namespace collsim
