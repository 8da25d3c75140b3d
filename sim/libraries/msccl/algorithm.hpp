#pragma once

#include "sim/libraries/msccl/program.hpp"

namespace collsim {

/// A position in `MscclAlgorithm::contents`, after those that it is made from.
using MscclContentId = std::uint32_t;

/// What some place holds at some time. Places are overwritten; contents never change.
struct MscclContent {
  enum class Kind : std::uint8_t {
    unwritten,
    spoilt,    // by step `first`, which added what does not belong together
    input,     // of rank `first`
    received,  // content `first`, in message `second`
    sum,       // of contents `first` and `second`
  };

  Kind kind = Kind::unwritten;
  std::uint32_t chunk = 0;  // the part of the collective's elements that it stands for
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  std::uint32_t terms = 0;        // inputs in it
  std::uint32_t operands = 1;     // that the rank which holds it has added up
  std::uint64_t fingerprint = 0;  // the sum of their ranks' hashes
};

/// A step, with the messages, one a chunk, that it takes and makes.
struct MscclTurn {
  MscclStepId step = 0;
  std::uint32_t first_received = 0;
  std::uint32_t first_sent = 0;
};

/// A program, and what becomes of each chunk in it, whatever the size and the cluster.
struct MscclAlgorithm {
  MscclProgram program;
  std::string stall;             // why it cannot end, in which case nothing below is set
  std::string flaw;              // why its result is wrong, or depends on timing
  std::vector<MscclTurn> turns;  // each after those that it waits for
  std::vector<MscclContent> contents;
  std::vector<MscclContentId> messages;              // what each carries
  std::vector<std::vector<MscclContentId>> outputs;  // by rank and chunk
};

/// Runs the program on symbols. Throws InvalidConfig if that takes too long.
MscclAlgorithm follow_chunks(MscclProgram program);

}  // namespace collsim
