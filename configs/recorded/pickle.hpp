#pragma once

#include "configs/document/diagnostic.hpp"

namespace collsim {

inline bool is_pickle(std::string_view bytes) { return bytes.starts_with('\x80'); }

/// Of a Python pickle that holds only dicts, lists, tuples, strings, numbers and None. Nothing in
/// it is run: any other opcode is refused.
std::string pickle_as_json(std::string_view bytes, const Location& file);

}  // namespace collsim
