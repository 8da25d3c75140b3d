#pragma once

#include <span>
#include <vector>

#include "sim/shortcuts/circuit.hpp"

namespace collsim {

/// A circuit with one line for each class of another's lines.
struct Folded {
  Circuit circuit;
  std::vector<StreamId> class_of;
  std::vector<StreamId> first_member;
};

/// Merges the lines that nothing can tell apart: equal in sizes, rate, latency and start, without
/// jitter, waiting on equal lines and sharing equal links with equal rivals. A link that is left
/// with one line becomes a ceiling on its rate.
Folded fold(const Circuit& circuit, std::span<const Duration> starts);

}  // namespace collsim
