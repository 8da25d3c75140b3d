#pragma once

#include <cstddef>

namespace collsim {

/// Asks for all of some objects' cache lines at once, so that their misses overlap.
template <class Object>
void prefetch(const Object* first, std::size_t count = 1) {
  constexpr std::size_t cache_line = 64;
  const auto* bytes = reinterpret_cast<const char*>(first);
  for (std::size_t at = 0; at < sizeof(Object) * count; at += cache_line)
    __builtin_prefetch(bytes + at);
}

}  // namespace collsim
