#include "sim/schedule/chunk_layout.hpp"

#include <algorithm>
#include <utility>

#include "topologies/hash.hpp"

namespace collsim {

ChunkLayout::ChunkLayout(std::vector<Range> parts, Slicing slicing) : parts_{std::move(parts)} {
  const auto [shortest, longest] = std::ranges::minmax(parts_, {}, &Range::size);
  longest_ = longest.size();
  even_ = slicing.padded || shortest.size() == longest_;

  const std::int64_t room = std::max<std::int64_t>(longest_, 1);  // an empty message is still sent
  slice_length_ = std::min(slicing.elements, room);
  const std::int64_t slices = ceil_div(room, slice_length_);
  per_step_ = std::min(slicing.per_step, slices);
  loops_ = ceil_div(slices, per_step_);
  if (slicing.padded && longest_ > 0) longest_ = loops_ * per_step_ * slice_length_;

  length_before_.push_back(0);
  for (std::uint32_t index = 0; index < parts_.size(); ++index) {
    length_before_.push_back(length_before_.back() + wire_length(index));
    const bool as_before = index > 0 && wire_length(index - 1) == wire_length(index);
    equal_below_.push_back(as_before ? equal_below_.back() + 1 : 0);
    if (parts_[index].size() > 0) in_order_.push_back(index);
  }
  std::ranges::sort(in_order_, {}, [&](std::uint32_t index) { return parts_[index].begin; });
}

ChunkLayout::Position ChunkLayout::position(const ChunkSequence& sequence,
                                            std::int64_t message) const {
  if (sequence.steps == 1) return {.part = sequence.first, .slice = message};
  // A connection has under 2^31 messages, and 32-bit division is much the quicker.
  const auto index = static_cast<std::uint32_t>(message);
  const auto per_step = static_cast<std::uint32_t>(per_step_);
  const std::uint32_t steps_taken = index / per_step;
  const std::uint32_t step = steps_taken % sequence.steps;
  return {.step = step,
          .part = (sequence.first + 2 * parts() - step) % parts(),
          .slice = steps_taken / sequence.steps * per_step_ + index % per_step};
}

Range ChunkLayout::elements(const ChunkSequence& sequence, std::int64_t message) const {
  const Position at = position(sequence, message);
  return parts_[at.part].slice(at.slice, slice_length_);
}

std::int64_t ChunkLayout::wire_elements(const ChunkSequence& sequence, std::int64_t message) const {
  if (all_slices_are_full()) return slice_length_;
  const Position at = position(sequence, message);
  return wire_elements(at.part, at.slice);
}

std::int64_t ChunkLayout::total_wire_elements(const ChunkSequence& sequence) const {
  const auto before = [&](std::uint32_t index) {
    return index / parts() * length_before_.back() + length_before_[index % parts()];
  };
  const std::uint32_t end = 2 * parts() + sequence.first + 1;
  return before(end) - before(end - sequence.steps);
}

std::int64_t ChunkLayout::next_resize(const ChunkSequence& sequence, std::int64_t message) const {
  if (all_slices_are_full() || longest_ == 0) return messages(sequence);
  const Position at = position(sequence, message);
  if (loops_ * per_step_ == 1) return message + equal_below_[at.part] + 1;
  const std::int64_t full_ahead = wire_length(at.part) / slice_length_ - at.slice;
  return message + std::clamp<std::int64_t>(full_ahead, 1, per_step_ - at.slice % per_step_);
}

std::uint64_t ChunkLayout::rhythm(const ChunkSequence& sequence) const {
  const std::uint64_t cuts = hash_of(slice_length_, per_step_, loops_, sequence.steps);
  if (even_ || sequence.steps == 1) return hash_of(cuts, wire_length(sequence.first));
  return hash_of(cuts, sequence.chunk_layout, sequence.first);
}

ChunkLayout::Place ChunkLayout::place_of(std::int64_t element) const {
  const auto next = std::ranges::upper_bound(
      in_order_, element, {}, [&](std::uint32_t index) { return parts_[index].end; });
  if (next == in_order_.end()) return {.end = Slicing::whole};
  const Range part = parts_[*next];
  if (element < part.begin) return {.end = part.begin};
  const std::int64_t slice = (element - part.begin) / slice_length_;
  return {.part = *next, .slice = slice, .end = part.slice(slice, slice_length_).end};
}

}  // namespace collsim
