#pragma once

#include <string>

#include "configs/document/yaml_node.hpp"

namespace collsim {

/// YAML that reads back as the same tree, with keys in their order. A document's root holds its
/// included cluster, so the text stands alone. Comments are not kept, and aliases are written out.
std::string to_yaml(const YamlTree& tree);
/// The same on one line, without a line end.
std::string to_yaml_line(const YamlTree& tree);

}  // namespace collsim
