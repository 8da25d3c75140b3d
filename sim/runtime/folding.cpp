#include "sim/runtime/folding.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace collsim {

Classes::Classes(Partition partition)
    : Partition{std::move(partition)}, sizes(first_member.size()) {
  for (const std::uint32_t of_class : class_of) ++sizes[of_class];
}

Classes Classes::apart(std::size_t things) {
  std::vector<std::uint32_t> numbers(things);
  std::iota(numbers.begin(), numbers.end(), 0);
  return Classes{{numbers, numbers}};
}

Classes Classes::of_part(const Partition& all, std::uint32_t begin, std::uint32_t end) {
  Partition part;
  for (std::uint32_t vertex = begin; vertex < end; ++vertex) {
    part.class_of.push_back(all.class_of[vertex] - all.class_of[begin]);
    if (part.class_of.back() == part.first_member.size())
      part.first_member.push_back(vertex - begin);
  }
  return Classes{std::move(part)};
}

Folding::Folding(const Roster& roster)
    : Folding{roster,
              Classes::apart(roster.workers.size()),
              Classes::apart(roster.members.rows()),
              {}} {}

Folding::Folding(const Roster& roster, Classes workers, Classes groups, Classes links)
    : workers{std::move(workers)}, groups{std::move(groups)}, links{std::move(links)} {
  constexpr Slot unused{~0U};
  const std::vector<std::uint32_t>& rank_of = this->workers.class_of;
  std::vector<std::uint32_t> memberships(this->workers.count());
  for (const auto [worker, membership] : roster.members.items()) {
    memberships[rank_of[worker]] = std::max(memberships[rank_of[worker]], membership + 1);
  }
  for (const std::uint32_t count : memberships) {
    for (std::uint32_t membership = 0; membership < count; ++membership) slots.push(unused);
    slots.end_row();
  }
  for (std::uint32_t group = 0; group < this->groups.count(); ++group) {
    std::uint32_t taken = 0;
    for (const auto [worker, membership] : roster.members[this->groups.first_member[group]]) {
      Slot& slot = slots[rank_of[worker]][membership];
      if (slot.group == unused.group) {
        slot = {group, taken++};
        slot_ranks.push(rank_of[worker]);
      }
      member_slots.push(slot.number);
    }
    slot_ranks.end_row();
    member_slots.end_row();
  }
}

}  // namespace collsim
