#pragma once

#include <string_view>

namespace collsim {

/// A hash of the sources and presets that decide a result. cmake/model_version.cmake defines it.
std::string_view model_version();

}  // namespace collsim
