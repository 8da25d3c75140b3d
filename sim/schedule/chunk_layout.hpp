#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "sim/schedule/range.hpp"

namespace collsim {

/// How a part is cut into messages.
struct Slicing {
  static constexpr std::int64_t whole = std::numeric_limits<std::int64_t>::max();

  std::int64_t elements = whole;  // in a slice
  std::int64_t per_step = whole;  // slices sent before a connection turns to its next part
  bool padded = false;            // every message takes as long on the wire as a full slice
};

using ChunkLayoutId = std::uint32_t;

/// A connection's way through its layout: `steps` parts, counting down from `first` and wrapping
/// round.
struct ChunkSequence {
  ChunkLayoutId chunk_layout = 0;
  std::uint32_t first = 0;
  std::uint32_t steps = 1;

  friend bool operator==(const ChunkSequence&, const ChunkSequence&) = default;
};

/// Parts of the buffer that connections carry, slice by slice. A connection sends `per_step` slices
/// of each part on its sequence, and loops until the longest part is through, so every part takes
/// equally many messages and connections stay a constant number of messages apart.
class ChunkLayout {
 public:
  /// Which part and slice a message carries.
  struct Position {
    std::uint32_t step = 0;
    std::uint32_t part = 0;
    std::int64_t slice = 0;
  };

  /// Where an element lies, which also holds for those after it up to `end`.
  struct Place {
    std::optional<std::uint32_t> part;
    std::int64_t slice = 0;
    std::int64_t end = 0;
  };

  /// The parts must not overlap.
  ChunkLayout(std::vector<Range> parts, Slicing slicing);

  [[nodiscard]] std::uint32_t parts() const { return static_cast<std::uint32_t>(parts_.size()); }
  [[nodiscard]] Range part(std::uint32_t index) const { return parts_[index]; }
  [[nodiscard]] std::int64_t slice_length() const { return slice_length_; }
  [[nodiscard]] std::int64_t per_step() const { return per_step_; }
  [[nodiscard]] std::int64_t loops() const { return loops_; }
  [[nodiscard]] std::int64_t wire_length(std::uint32_t part) const {
    return even_ ? longest_ : parts_[part].size();
  }

  [[nodiscard]] std::int64_t messages(const ChunkSequence& sequence) const {
    return loops_ * sequence.steps * per_step_;
  }
  [[nodiscard]] Position position(const ChunkSequence& sequence, std::int64_t message) const;
  [[nodiscard]] Range elements(const ChunkSequence& sequence, std::int64_t message) const;
  [[nodiscard]] std::int64_t wire_elements(std::uint32_t part, std::int64_t slice) const {
    return Range{0, wire_length(part)}.slice(slice, slice_length_).size();
  }
  [[nodiscard]] std::int64_t wire_elements(const ChunkSequence& sequence,
                                           std::int64_t message) const;
  [[nodiscard]] std::int64_t total_wire_elements(const ChunkSequence& sequence) const;
  /// The first message after this one that may have another size on the wire.
  [[nodiscard]] std::int64_t next_resize(const ChunkSequence& sequence, std::int64_t message) const;
  /// Equal only for sequences whose messages have the same sizes, in any layout of one schedule.
  [[nodiscard]] std::uint64_t rhythm(const ChunkSequence& sequence) const;

  [[nodiscard]] Place place_of(std::int64_t element) const;
  /// The message that carries `slice` at `step` of the sequence.
  [[nodiscard]] std::int64_t message_at(const ChunkSequence& sequence, std::uint32_t step,
                                        std::int64_t slice) const {
    return (slice / per_step_ * sequence.steps + step) * per_step_ + slice % per_step_;
  }

 private:
  [[nodiscard]] bool all_slices_are_full() const {
    return even_ && per_step_ * loops_ * slice_length_ == longest_;
  }

  std::vector<Range> parts_;
  std::vector<std::uint32_t> in_order_;      // the parts that are not empty, by their beginnings
  std::vector<std::int64_t> length_before_;  // on the wire, of the parts before each index
  std::vector<std::uint32_t> equal_below_;   // by part: how many in a row below it are as long
  std::int64_t longest_ = 0;                 // on the wire
  std::int64_t slice_length_ = 1;
  std::int64_t per_step_ = 1;
  std::int64_t loops_ = 1;
  bool even_ = true;  // on the wire
};

}  // namespace collsim
