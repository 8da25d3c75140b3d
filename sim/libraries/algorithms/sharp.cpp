#include "sim/libraries/algorithms/sharp.hpp"

#include <vector>

#include <algorithm>

#include "sim/schedule/transports.hpp"

namespace collsim {

Tree sharp_tree(ScheduleBuilder& builder, AggregationPlanner& planner,
                std::span<const Island> islands, std::uint32_t rail) {
  std::vector<Rank> heads;
  for (const Island& island : islands) heads.push_back(island.heads[rail]);
  Tree tree = planner.plan(builder, with_inputs(heads), rail);
  for (std::uint32_t at = 0; at < islands.size(); ++at) {
    for (const Rank rank : islands[at].ranks) {
      if (rank != heads[at]) tree.add({rank, ScheduleBuilder::input(rank)}, at);
    }
  }
  return tree;
}

std::optional<std::string> beyond_the_switches(const SharpSpec& sharp,
                                               const Collective& collective) {
  const auto lacks = [&](const std::vector<std::string>& listed, std::string_view name) {
    return reduces(collective.op) && !listed.empty() && std::ranges::count(listed, name) == 0;
  };
  const std::string_view type = name_of(collective.type);
  const std::string_view reduction = name_of(collective.reduction);
  if (lacks(sharp.types, type)) return "the switches do not reduce " + std::string{type};
  if (lacks(sharp.reductions, reduction)) return "the switches have no " + std::string{reduction};
  return std::nullopt;
}

void charge_for_switches(Schedule& schedule, const Cluster& cluster) {
  const SharpSpec& sharp = cluster.sharp;
  if (sharp.bandwidth == unlimited && sharp.latency == Duration{}) return;
  set_transports(schedule, [&](const Connection& connection) {
    TransportCost transport = schedule.transports[connection.transport];
    if (connection.reduced_on_arrival &&
        cluster.vertices[schedule.participants[connection.to]].reduces) {
      transport.ceiling = std::min(transport.ceiling, sharp.bandwidth);
      transport.latency = extended(transport.latency, sharp.latency);
    }
    return transport;
  });
}

}  // namespace collsim
