#pragma once

#include <string_view>

#include "configs/document/yaml_node.hpp"

namespace collsim {

inline constexpr std::size_t deepest_nesting = 64;

[[noreturn]] void refuse_nesting(const Location& where);

/// One YAML or JSON document, with aliases and `<<` merges resolved. `start` is its first
/// character; where that has no line, every node is placed at `start`.
YamlTree parse_yaml(std::string_view text, const Location& start);

}  // namespace collsim
