#include "sim/runtime/equal_ranks.hpp"

#include "topologies/hash.hpp"

namespace collsim {
namespace {

/// Finding equal workers costs about as much as this many operations of each.
constexpr double fewest_ops_to_fold = 32;

/// Workers, groups and links as the vertices of one graph, in that order.
class SymmetryFinder {
 public:
  SymmetryFinder(const TrialSetup& setup, const CallRoutes& routes, const Rivalry& rivalry)
      : setup_{setup},
        plans_{setup.plans},
        roster_{plans_.roster()},
        routes_{routes},
        rivalry_{rivalry},
        first_group_{static_cast<std::uint32_t>(roster_.workers.size())},
        first_link_{static_cast<std::uint32_t>(first_group_ + roster_.members.rows())} {}

  [[nodiscard]] Folding fold() const {
    const Partition all = refine(colours(), observers());
    return {roster_, Classes::of_part(all, 0, first_group_),
            Classes::of_part(all, first_group_, first_link_),
            Classes::of_part(all, first_link_, all.class_of.size())};
  }

 private:
  [[nodiscard]] std::vector<std::uint64_t> colours() const {
    std::vector<std::uint64_t> colours;
    colours.reserve(first_link_ + setup_.network.cluster().links());
    for (const Roster::PlacedWorker& worker : roster_.workers) {
      colours.push_back(hash_of(worker.job, reinterpret_cast<std::uintptr_t>(worker.program),
                                worker.start.count(), setup_.stragglers.signature(worker.gpu)));
    }
    colours.resize(first_link_, 1);
    for (PlanId id = 0; id < plans_.all().size(); ++id) {
      const CallProfile& profile = *routes_.calm(id).profile;
      colours[first_group_ + plans_[id].use.group] +=
          hash_of(reinterpret_cast<std::uintptr_t>(&plans_[id].schedule()), profile.sent.count(),
                  profile.lasts.count());
    }
    for (const Bandwidth capacity : setup_.network.capacities())
      colours.push_back(bits_of(capacity.bytes_per_second));
    // Pauses travel against the traffic, so a link stands only for those between the same two
    // tiers.
    const Cluster& cluster = setup_.network.cluster();
    for (LinkId link = 0; cluster.lossless && link < cluster.links(); ++link) {
      const Role from = cluster.vertices[cluster.source(link)].role;
      const Role to = cluster.vertices[cluster.target(link)].role;
      colours[first_link_ + link] += hash_of(from, to, from == to ? link : 0);
    }
    for (const Path& path : setup_.network.route_traffic(setup_.draws, true)) {
      for (const Load& load : path.loads) colours[first_link_ + load.link] = hash_of(load.link);
    }
    return colours;
  }

  [[nodiscard]] std::uint64_t role_of(std::uint32_t group, Rank member) const {
    std::uint64_t role = roster_.members[group][member].membership;
    for (const PlanId id : plans_.of_group(group)) {
      role = mix(role + golden_step) + (plans_.receives(id)[member] ? 1 : 0);
      if (const auto& stagger = routes_.calm(id).profile->stagger; !stagger.empty())
        role = hash_of(role, stagger[member].needed.count(), stagger[member].spared.count());
    }
    // What pauses cost depends on the order of the members.
    if (setup_.stragglers.any_pause()) role += member * golden_step;
    return role;
  }

  [[nodiscard]] Jagged<Observer> observers() const {
    return Jagged<Observer>::filed(
        first_link_ + setup_.network.cluster().links(), [&](const auto& file) {
          const auto link_up = [&](std::uint32_t one, std::uint32_t other, std::uint64_t tie) {
            file(one, {other, static_cast<std::uint32_t>(mix(tie))});
            file(other, {one, static_cast<std::uint32_t>(mix(tie))});
          };
          for (std::uint32_t group = 0; group < roster_.members.rows(); ++group) {
            const auto members = roster_.members[group];
            for (Rank member = 0; member < members.size(); ++member) {
              link_up(first_group_ + group, members[member].worker, role_of(group, member));
            }
          }
          for (PlanId id = 0; id < plans_.all().size(); ++id) {
            const Roster::Use& use = plans_[id].use;
            routes_.calm(id).each_load([&](LinkId link, double bytes) {
              if (!rivalry_.is_contested(link)) return;
              link_up(first_group_ + use.group, first_link_ + link,
                      bits_of(bytes) + use.communication * golden_step);
            });
          }
        });
  }

  const TrialSetup& setup_;
  const Plans& plans_;
  const Roster& roster_;
  const CallRoutes& routes_;
  const Rivalry& rivalry_;
  std::uint32_t first_group_;
  std::uint32_t first_link_;
};

}  // namespace

Folding fold_workers(const TrialSetup& setup, const CallRoutes& routes, const Rivalry& rivalry) {
  const Plans& plans = setup.plans;
  const Roster& roster = plans.roster();
  bool may_fold =
      roster.ops * plans.workload().iterations >= fewest_ops_to_fold * roster.workers.size() &&
      !routes.may_reroute();
  for (PlanId id = 0; may_fold && id < plans.all().size(); ++id)
    may_fold = !routes.is_exposed(id) && routes.calm(id).profile->jitter == nullptr;
  return may_fold ? SymmetryFinder{setup, routes, rivalry}.fold() : Folding{roster};
}

}  // namespace collsim
