#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace collsim {

/// Each position's parent.
using Parents = std::vector<std::uint32_t>;
inline constexpr std::uint32_t no_parent = std::numeric_limits<std::uint32_t>::max();

// Position 0 is the root of these four.
Parents star(std::uint32_t size);
Parents chain(std::uint32_t size);
/// The children of i are 2i+1 and 2i+2.
Parents binary_heap(std::uint32_t size);
/// The parent of i is i without its lowest set bit.
Parents binomial(std::uint32_t size);

/// One of NCCL's two binary trees. An inner position of either is a leaf of the other.
Parents double_binary(std::uint32_t size, bool second);

/// The same edges, hung from another position.
Parents rerooted(Parents parents, std::uint32_t root);

/// The edges between the root and the farthest position.
std::uint32_t height(const Parents& parents);

}  // namespace collsim
