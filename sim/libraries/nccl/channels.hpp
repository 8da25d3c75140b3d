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

/// A chunk passes on as it is reduced, which this many messages for each stand for.
inline constexpr std::int64_t slices_on_a_rail = 2;

/// The algorithms in which each head takes a shard of its node's data along its rail:
///
///                inside a node          between nodes
///   nvls         through the NVSwitch   through SHARP switches, if there are several nodes
///   nvls_tree    through the NVSwitch   by two binary trees
///   sharp        straight to the head   through SHARP switches (NCCL's CollNetDirect)
///
/// All channels take the same ways at once, so one connection stands for them all.
void on_rails(ScheduleBuilder& builder, Algorithm algorithm, Chunking chunking, const Call& call);

}  // namespace collsim
