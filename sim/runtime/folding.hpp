#pragma once

#include <cstdint>
#include <vector>

#include "sim/runtime/roster.hpp"
#include "topologies/routing/refine.hpp"

namespace collsim {

/// Classes of equal things, of which only the first member is simulated.
struct Classes : Partition {
  Classes() = default;
  explicit Classes(Partition partition);
  /// Each thing is a class of its own.
  static Classes apart(std::size_t things);
  /// Of a run of vertices whose colours keep them apart from the rest.
  static Classes of_part(const Partition& all, std::uint32_t begin, std::uint32_t end);

  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(sizes.size()); }
  [[nodiscard]] bool is_first(std::uint32_t thing) const {
    return first_member[class_of[thing]] == thing;
  }

  std::vector<std::uint32_t> sizes;
};

/// Which workers, groups and links stand for others. A class of workers is a simulated rank. The
/// members of a group that one rank stands for, under one membership, join as one slot.
struct Folding {
  /// With nothing merged.
  explicit Folding(const Roster& roster);
  Folding(const Roster& roster, Classes workers, Classes groups, Classes links);

  /// Where a rank's membership leads.
  struct Slot {
    std::uint32_t group = 0;  // a class
    std::uint32_t number = 0;
  };

  Classes workers;
  Classes groups;
  Classes links;                       // empty where none are merged
  Jagged<Slot> slots;                  // by rank, then by membership
  Jagged<std::uint32_t> slot_ranks;    // by class of groups, then by slot
  Jagged<std::uint32_t> member_slots;  // by class of groups, then by member
};

}  // namespace collsim
