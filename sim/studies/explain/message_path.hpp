#pragma once

#include <span>

#include "sim/studies/explain/path_builder.hpp"

namespace collsim {

/// Follows a call's messages back from a member's end, always to what came last, and returns the
/// member with whose joining they begin. `joins` are by member.
Rank follow_messages(PathBuilder& path, PastNetwork& past, const Plan& plan, const MessageLog& log,
                     std::span<const Duration> joins, Rank member);

}  // namespace collsim
