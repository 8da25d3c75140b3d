#pragma once

#include <span>

#include "configs/importers/chakra/chakra_file.hpp"

namespace collsim {

/// Gives sends and receives the peers that PyTorch's converted traces leave out: the one that the
/// launching call names, or the other rank of a group of two. `files` are by rank. Two ranks that
/// would then differ in their counts of messages, as where one kernel serves many, get none.
void infer_peers(std::span<ChakraFile> files);

}  // namespace collsim
