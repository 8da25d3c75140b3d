#pragma once

#include "sim/libraries/nccl/chunks.hpp"
#include "sim/schedule/builder.hpp"

namespace collsim {

// Each channel carries its own share of the buffer.

/// A ring through every GPU of a node, then on to the next node.
void ring_channels(ScheduleBuilder& builder, Protocol protocol, Chunking chunking,
                   const Call& call);

/// A chain inside each node, whose first GPUs form one of two binary trees.
void tree_channels(ScheduleBuilder& builder, Protocol protocol, Chunking chunking,
                   const Call& call);

}  // namespace collsim
