#pragma once

#include <functional>

#include "configs/document/yaml_node.hpp"

namespace collsim {

/// Gives null, which stands for Python's None, for a name that has no value.
using NameLookup = std::function<YamlTree(const std::string& name)>;

/// The value of an expression in a subset of Python, which docs/architecture.md describes.
YamlTree evaluate(std::string_view formula, const NameLookup& lookup, const Location& where);

bool is_true(const YamlTree& value);

}  // namespace collsim
