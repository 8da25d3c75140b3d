#pragma once

#include "sim/libraries/nccl/layout.hpp"
#include "sim/schedule/chunk_layout.hpp"

namespace collsim {

/// A connection has room for this many chunks.
inline constexpr std::int32_t connection_slots = 8;

/// How NCCL divides one call's work.
struct Chunking {
  std::uint32_t channels = 1;
  Bytes chunk;  // what a channel sends to one peer in one step
};

using ChunkingRule = Chunking(Protocol protocol, const Call& call);
ChunkingRule ring_chunks, tree_chunks, nvls_chunks, nvls_tree_chunks, sharp_chunks, pat_chunks;

/// Cuts a part into equal chunks no larger than `chunk`, and each into `slices` messages.
Slicing in_chunks(Range part, Bytes chunk, std::int64_t slices, const Collective& collective);

}  // namespace collsim
