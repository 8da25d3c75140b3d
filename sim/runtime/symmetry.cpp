#include "sim/runtime/symmetry.hpp"

#include <algorithm>
#include <unordered_map>

#include "topologies/hash.hpp"

namespace collsim {
namespace {

// Members may be merged if their ends lie within this share of a call's time,
constexpr double share_of_call = 0.004;
// or if that errs, over all their calls (at least `fewest_calls`), by this share of the compute.
constexpr double share_of_compute = 0.005;
constexpr std::int64_t fewest_calls = 8;

Seconds least_compute(const Workload& workload) {
  Seconds least = Seconds::max();
  for (const Job& job : workload.jobs) {
    Seconds most{};
    for (const RankProgram& program : job.program->programs) {
      Seconds work{};
      for (const Op& op : program.streams.front()) work += op.work;
      most = std::max(most, work);
    }
    least = std::min(least, most);
  }
  return least;
}

/// Workers, groups and links as the vertices of one graph, in that order.
class SymmetryFinder {
 public:
  SymmetryFinder(const Plans& plans, Network& network, SoloRuns& solo_runs)
      : plans_{plans},
        roster_{plans.roster()},
        network_{network},
        solo_runs_{solo_runs},
        compute_{least_compute(plans.workload())},
        first_group_{static_cast<std::uint32_t>(roster_.workers.size())},
        first_link_{static_cast<std::uint32_t>(first_group_ + roster_.members.rows())} {}

  Folding fold(const Stragglers& stragglers, const Draws& draws) && {
    for (const Roster::PlacedWorker& worker : roster_.workers)
      colours_.push_back(colour_of(worker, stragglers));
    colour_groups();
    colour_links(draws);
    const Partition all = refine(std::move(colours_), observers());
    return {roster_, Classes::of_part(all, 0, first_group_),
            Classes::of_part(all, first_group_, first_link_),
            Classes::of_part(all, first_link_, all.class_of.size())};
  }

 private:
  void colour_groups() {
    colours_.resize(first_link_, 1);
    for (PlanId id = 0; id < plans_.initial().size(); ++id) {
      const Plan& plan = plans_[id];
      const PlanRoute& route = *routes_.emplace_back(&solo_runs_.route(id));
      const bool is_its_own =
          plan.successor != no_plan || !route.shape->routed().noise.items().empty();
      colours_[first_group_ + plan.use.group] +=
          hash_of(route.signature, is_its_own ? id : no_plan);
      const auto [roles, is_new] = roles_.try_emplace(route.shape);
      if (is_new) roles->second = roles_in(plan, *route.shape);
    }
  }

  /// By member: equal for those that may be merged.
  std::vector<std::uint32_t> roles_in(const Plan& plan, CallShape& shape) {
    const std::vector<Duration> together(plan.schedule().ranks);
    std::vector<std::uint32_t> roles(together.size());
    const auto solo = shape.routed().noise.items().empty()
                          ? solo_runs_.run_unpaused(plan, shape, together, {})
                          : nullptr;
    if (solo && solo->lasts > Duration{}) {
      const Seconds width =
          std::max(share_of_call * Seconds{solo->lasts},
                   share_of_compute * compute_ / std::max(plan.use.calls, fewest_calls));
      for (Rank member = 0; member < roles.size(); ++member)
        roles[member] = static_cast<std::uint32_t>((solo->lasts - solo->ends[member]) / width);
    }
    const auto collective = plans_.collective(plan);
    if (collective && has_root(collective->op)) roles[collective->root] = ~0U;
    return roles;
  }

  // A link that is idle at first may be routed over later, by anyone.
  void colour_links(const Draws& draws) {
    for (LinkId link = 0; link < network_.cluster().links(); ++link)
      colours_.push_back(hash_of(link));
    const std::span colour = std::span{colours_}.subspan(first_link_);
    for (const PlanRoute* route : routes_) {
      for (const LinkId link : route->links)
        colour[link] = bits_of(network_.capacities()[link].bytes_per_second);
    }
    for (std::size_t index = 0; index < network_.faults().size(); ++index) {
      const LinkFault& fault = network_.faults()[index];
      if (fault.window.start == never) continue;
      for (const LinkId link : fault.links) colour[link] = hash_of(colour[link], index);
    }
    for (const Path& path : network_.route_traffic(draws, true)) {
      for (const Load& load : path.loads) colour[load.link] = hash_of(load.link);
    }
  }

  // A group sees its members and links in order. They see it only by their parts in it.
  [[nodiscard]] Jagged<Observer> observers() const {
    const auto label = [](auto... words) { return static_cast<std::uint32_t>(hash_of(words...)); };
    return Jagged<Observer>::filed(first_link_ + network_.cluster().links(), [&](const auto& file) {
      for (std::uint32_t group = 0; group < roster_.members.rows(); ++group) {
        const auto members = roster_.members[group];
        for (Rank position = 0; position < members.size(); ++position) {
          std::uint64_t role = members[position].membership;
          for (const PlanId id : plans_.of_group(group))
            role = role * golden_step + roles_.at(routes_[id]->shape)[position];
          file(first_group_ + group,
               {members[position].worker, label(members[position].membership, role)});
          file(members[position].worker,
               {first_group_ + group, label(position, members[position].membership)});
        }
      }
      for (PlanId id = 0; id < routes_.size(); ++id) {
        const auto& [group, job, communication, name, calls] = plans_[id].use;
        for (std::uint32_t at = 0; at < routes_[id]->links.size(); ++at) {
          const std::uint32_t link = first_link_ + routes_[id]->links[at];
          file(link, {first_group_ + group, label(std::uint64_t{communication} << 32U | at)});
          file(
              first_group_ + group,
              {link, label(bits_of(routes_[id]->shape->routed().links[at].bytes) + communication)});
        }
      }
    });
  }

  const Plans& plans_;
  const Roster& roster_;
  Network& network_;
  SoloRuns& solo_runs_;
  Seconds compute_;
  std::uint32_t first_group_;
  std::uint32_t first_link_;
  std::vector<std::uint64_t> colours_;
  std::vector<const PlanRoute*> routes_;  // by plan
  std::unordered_map<const CallShape*, std::vector<std::uint32_t>> roles_;
};

}  // namespace

Folding fold_workers(const Plans& plans, Network& network, const Stragglers& stragglers,
                     const Draws& draws, SoloRuns& solo_runs) {
  return SymmetryFinder{plans, network, solo_runs}.fold(stragglers, draws);
}

}  // namespace collsim
