#pragma once

#include <string>

#include "configs/keys/keys.hpp"

namespace collsim {

/// Every table that a scenario can reach, once.
std::vector<const KeyTable*> all_key_tables();

/// With the presets'.
Words names_of(const ValueType& type);

std::string scenario_schema();

/// The page, with a fresh table after each line "<!-- keys: NAME -->".
std::string with_key_tables(const std::string& page);

std::string python_stubs();

}  // namespace collsim
