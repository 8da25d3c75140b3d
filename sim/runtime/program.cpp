#include "sim/runtime/program.hpp"

#include <algorithm>
#include <ranges>

namespace collsim {

void RankProgram::add(std::size_t stream, Op op) {
  streams.resize(std::max(streams.size(), stream + 1));
  streams[stream].push_back(std::move(op));
}

EventId RankProgram::event(std::size_t stream) {
  Op& latest = streams[stream].back();
  if (latest.event == no_event) latest.event = events++;
  return latest.event;
}

std::uint32_t RankProgram::ops() const {
  std::size_t count = 0;
  for (const auto& stream : streams) count += stream.size();
  return static_cast<std::uint32_t>(count);
}

const Op& RankProgram::op(std::uint32_t number) const {
  auto stream = streams.begin();
  for (; number >= stream->size(); ++stream) number -= stream->size();
  return (*stream)[number];
}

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

bool Program::computes() const {
  return std::ranges::any_of(programs, [](const RankProgram& program) {
    return std::ranges::count(std::views::join(program.streams), Op::computes, &Op::communication) >
           0;
  });
}

bool Program::is_one_call() const {
  const auto is_short = [](const RankProgram& program) { return program.ops() <= 1; };
  return groups.size() == 1 && communications.size() == 1 &&
         std::ranges::all_of(programs, is_short) && !computes();
}

}  // namespace collsim
