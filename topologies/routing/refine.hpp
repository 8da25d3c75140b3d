#pragma once

#include <cstdint>
#include <vector>

#include "topologies/jagged.hpp"

namespace collsim {

/// A vertex whose behaviour depends on another's, in the way that `label` names.
struct Observer {
  std::uint32_t vertex = 0;
  std::uint32_t label = 0;
};

/// Classes of vertices, numbered in the order of their first members.
struct Partition {
  std::vector<std::uint32_t> class_of;
  std::vector<std::uint32_t> first_member;
};

/// Colour refinement: the coarsest partition in which the members of a class have one colour and
/// observe equally many members of each class under each label. Nothing that is computed from a
/// vertex's colour and what it observes can tell them apart.
/// See Grohe, Kersting, Mladenov and Selman, "Dimension Reduction via Colour Refinement", 2014.
Partition refine(std::vector<std::uint64_t> colours, const Jagged<Observer>& observers);

}  // namespace collsim
