#include "sim/libraries/msccl/order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "sim/schedule/wait_order.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

/// About a second's work.
constexpr std::int64_t most_order_visits = 30'000'000;
constexpr std::size_t most_steps_named = 16;

}  // namespace

MscclOrder::MscclOrder(const MscclProgram& program)
    : program_{program},
      senders_(program.steps.size()),
      signallers_(program.steps.size()),
      positions_(program.steps.size()),
      seen_in_(program.steps.size()) {
  match_messages();
  if (stall_.empty()) match_signals();
  if (stall_.empty()) sort_steps();
}

std::string MscclOrder::describe(MscclStepId id) const {
  const MscclBlock& block = program_.block_of(id);
  return fmt::format("rank {}, block {}, step {} ({})", block.rank, block.id, id - block.first_step,
                     program_.steps[id].action->name);
}

boost::container::static_vector<MscclStepId, 3> MscclOrder::awaited_by(MscclStepId id) const {
  boost::container::static_vector<MscclStepId, 3> awaited;
  if (id != program_.block_of(id).first_step) awaited.push_back(id - 1);
  if (const auto after = program_.steps[id].after) awaited.push_back(*signallers_[*after]);
  if (senders_[id]) awaited.push_back(*senders_[id]);
  return awaited;
}

void MscclOrder::match_messages() {
  struct Fifo {
    std::vector<MscclStepId> sends;
    std::size_t received = 0;
  };
  std::map<std::tuple<Rank, Rank, std::uint32_t>, Fifo> connections;
  for (MscclStepId id = 0; id < program_.steps.size(); ++id) {
    if (!program_.steps[id].action->sends) continue;
    const MscclBlock& block = program_.block_of(id);
    connections[{block.rank, *block.to, block.channel}].sends.push_back(id);
  }
  for (MscclStepId id = 0; id < program_.steps.size(); ++id) {
    if (!program_.steps[id].action->receives) continue;
    const MscclBlock& block = program_.block_of(id);
    auto& [sends, received] = connections[{*block.from, block.rank, block.channel}];
    if (received == sends.size()) {
      stall_ =
          fmt::format("deadlock: {} waits for a message that rank {} never sends on channel {}",
                      describe(id), *block.from, block.channel);
      return;
    }
    const MscclStepId send = senders_[id].emplace(sends[received++]);
    if (program_.steps[send].chunks != program_.steps[id].chunks) {
      stall_ =
          fmt::format("{} has cnt {}, but its message comes from {}, with cnt {}", describe(id),
                      program_.steps[id].chunks, describe(send), program_.steps[send].chunks);
      return;
    }
  }
  for (const auto& [ends, connection] : connections) {
    if (unreceived_ || connection.received == connection.sends.size()) continue;
    unreceived_ = connection.sends[connection.received];
  }
}

// A block's flag holds the number of its latest step with `hasdep`, and a waiter goes on once that
// has reached the step that it names.
void MscclOrder::match_signals() {
  const std::vector<MscclStep>& steps = program_.steps;
  for (auto id = static_cast<MscclStepId>(steps.size()); id-- > 0;) {
    const bool is_last = id + 1 == steps.size() || steps[id + 1].block != steps[id].block;
    if (!is_last) signallers_[id] = signallers_[id + 1];
    if (steps[id].signals) signallers_[id] = id;
  }
  for (MscclStepId id = 0; id < steps.size() && stall_.empty(); ++id) {
    if (!steps[id].after || signallers_[*steps[id].after]) continue;
    stall_ = fmt::format("deadlock: {} waits for {}, which has hasdep 0 and so never signals",
                         describe(id), describe(*steps[id].after));
  }
}

void MscclOrder::sort_steps() {
  WaitOrder order = in_wait_order(program_.steps.size(), [&](auto id) { return awaited_by(id); });
  if (!order.cycle.empty()) stall_ = describe_cycle(order.cycle);
  sequence_ = std::move(order.sequence);
  for (std::uint32_t at = 0; at < sequence_.size(); ++at) positions_[sequence_[at]] = at;
}

std::string MscclOrder::describe_cycle(const std::vector<MscclStepId>& cycle) const {
  std::string text = "deadlock: ";
  for (std::size_t at = 0; at < std::min(cycle.size(), most_steps_named); ++at) {
    text += describe(cycle[at]) + (at == 0 ? " waits for " : ", which waits for ");
  }
  if (cycle.size() <= most_steps_named) return text + (cycle.size() == 1 ? "itself" : "the first");
  return text + fmt::format("{} more and so for the first", cycle.size() - most_steps_named);
}

// Backwards and breadth first, as the chain is nearly always short.
bool MscclOrder::leads_to(MscclStepId earlier, MscclStepId later) {
  ++searches_;
  std::vector<MscclStepId> reached{later};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (program_.steps[reached[next]].block == program_.steps[earlier].block) return true;
    if (++visits_ > most_order_visits) {
      throw InvalidConfig{"collective.algorithm",
                          "the steps that share a chunk are too far apart to be searched for races",
                          "let a step depend directly on the last one that used its chunk"};
    }
    for (const MscclStepId id : awaited_by(reached[next])) {
      if (positions_[id] < positions_[earlier] || seen_in_[id] == searches_) continue;
      seen_in_[id] = searches_;
      reached.push_back(id);
    }
  }
  return false;
}

}  // namespace collsim
