#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/libraries/protocol.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {

enum class MscclBuffer : std::uint8_t { input, output, scratch };
inline constexpr auto msccl_buffer_names = std::to_array<std::string_view>({"i", "o", "s"});

/// What a type of step does. It adds up what it receives and reads, then stores and sends the sum.
struct MscclAction {
  std::string_view name;
  bool receives = false;
  bool reads_source = false;
  bool reads_target = false;
  bool stores = false;
  bool sends = false;
};

inline constexpr auto msccl_actions = std::to_array<MscclAction>({
    {.name = "s", .reads_source = true, .sends = true},
    {.name = "r", .receives = true, .stores = true},
    {.name = "rcs", .receives = true, .stores = true, .sends = true},
    {.name = "rrc", .receives = true, .reads_source = true, .stores = true},
    {.name = "rrs", .receives = true, .reads_source = true, .sends = true},
    {.name = "rrcs", .receives = true, .reads_source = true, .stores = true, .sends = true},
    {.name = "cpy", .reads_source = true, .stores = true},
    {.name = "re", .reads_source = true, .reads_target = true, .stores = true},
    {.name = "ra", .reads_source = true, .reads_target = true, .stores = true},
    {.name = "nop"},
});

/// A position in `MscclProgram::steps`.
using MscclStepId = std::uint32_t;

struct MscclPlace {
  MscclBuffer buffer = MscclBuffer::input;
  std::uint32_t chunk = 0;
};

struct MscclStep {
  const MscclAction* action = nullptr;
  std::uint32_t block = 0;  // in `MscclProgram::blocks`
  MscclPlace source;
  MscclPlace target;
  std::uint32_t chunks = 0;
  std::optional<MscclStepId> after;  // on the same GPU
  bool signals =
      true;  // `hasdep`: only then do other blocks learn that its block has come this far
};

/// A thread block, which takes its steps in order.
struct MscclBlock {
  Rank rank = 0;
  std::uint32_t id = 0;  // within its GPU
  std::optional<Rank> to;
  std::optional<Rank> from;
  std::uint32_t channel = 0;
  MscclStepId first_step = 0;
};

/// An algorithm as its XML tells it. Every peer, place and step that it names exists.
struct MscclProgram {
  std::string name;
  Operation op = Operation::all_reduce;
  Protocol protocol = Protocol::simple;
  Rank ranks = 0;
  std::uint32_t channels = 1;
  std::uint32_t chunks = 0;  // in the larger of a rank's input and output
  bool in_place = false;
  std::vector<std::uint32_t> scratch_chunks;  // by rank
  std::vector<MscclBlock> blocks;
  std::vector<MscclStep> steps;  // block after block
  std::string beyond_runtime;    // the first thing in it that MSCCL's runtime would refuse

  [[nodiscard]] std::uint32_t chunks_in(MscclBuffer buffer, Rank rank) const {
    if (buffer == MscclBuffer::scratch) return scratch_chunks[rank];
    const bool is_one_block =
        op == (buffer == MscclBuffer::input ? Operation::all_gather : Operation::reduce_scatter);
    return is_one_block ? chunks / ranks : chunks;
  }

  [[nodiscard]] const MscclBlock& block_of(MscclStepId id) const { return blocks[steps[id].block]; }
};

}  // namespace collsim
