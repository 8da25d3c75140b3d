#include "reports/version.hpp"

namespace collsim {

std::string_view version() { return COLLSIM_VERSION; }

}  // namespace collsim
