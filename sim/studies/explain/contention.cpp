#include "sim/studies/explain/contention.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace collsim {
namespace {

/// Links this close in load are equally busy, and fixing one of them alone would return nothing.
constexpr double equally_busy = 0.99;

struct LinkUse {
  std::optional<std::pair<VertexId, VertexId>> first_pair;
  bool several_senders = false;
  bool several_receivers = false;
  double busy_seconds = 0;
};

}  // namespace

Contention find_contention(const Simulation& simulation, const Draws& draws) {
  const auto network = simulation.network();
  std::vector<LinkUse> uses(network->cluster().links());
  Path path;
  for (const Plan& plan : simulation.plans().initial()) {
    const Schedule& schedule = plan.schedule();
    for (ConnectionId id = 0; id < schedule.connection_count(); ++id) {
      const Connection& connection = schedule.connections[id];
      network->route(path, plan.placed(), id, draws);
      if (path.top_rate == Bandwidth{}) continue;
      const std::pair ends{plan.vertices[connection.from], plan.vertices[connection.to]};
      const double bytes = 1.0 * schedule.total_size(connection).count * plan.use.calls;
      for (const auto [link, fraction] : path.loads) {
        LinkUse& use = uses[link];
        if (!use.first_pair) use.first_pair = ends;
        use.several_senders |= use.first_pair->first != ends.first;
        use.several_receivers |= use.first_pair->second != ends.second;
        use.busy_seconds += bytes * fraction / network->capacity(link).bytes_per_second;
      }
    }
  }

  Contention contention;
  std::vector<LinkId> links;
  for (LinkId link = 0; link < uses.size(); ++link) {
    const LinkUse& use = uses[link];
    if (use.several_senders || use.several_receivers) contention.shared.push_back(link);
    if (use.several_senders && use.several_receivers) links.push_back(link);
  }
  const auto busy = [&](LinkId link) { return uses[link].busy_seconds; };
  std::ranges::stable_sort(links, std::greater{}, busy);
  auto& groups = contention.contended;
  for (const LinkId link : links) {
    if (groups.empty() || busy(link) < equally_busy * busy(groups.back().front())) {
      groups.emplace_back();
    }
    groups.back().push_back(link);
  }
  return contention;
}

}  // namespace collsim
