#include "sim/runtime/program.hpp"

#include <algorithm>

namespace collsim {

std::uint32_t Program::label(std::string_view name) {
  const auto index = std::ranges::find(labels, name) - labels.begin();
  if (index == std::ssize(labels)) labels.emplace_back(name);
  return static_cast<std::uint32_t>(index);
}

void Program::add_group(std::vector<std::uint32_t> members) {
  for (Rank member = 0; member < members.size(); ++member) {
    workers[members[member]].memberships.push_back(
        {static_cast<std::uint32_t>(groups.size()), member});
  }
  groups.push_back(std::move(members));
}

}  // namespace collsim
