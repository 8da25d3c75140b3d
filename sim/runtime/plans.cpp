#include "sim/runtime/plans.hpp"

#include <limits>
#include <map>

#include "sim/schedule/channel.hpp"
#include "topologies/hash.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

/// About a second's worth.
constexpr double most_events_by_default = 4e6;
/// What a profile costs. `calls` saves nothing where each message has a connection of its own.
constexpr double events_a_profiled_connection = 4;

std::vector<LinkId> down_from_the_start(std::span<const LinkFault> faults) {
  std::vector<LinkId> down;
  for (const LinkFault& fault : faults) {
    if (fault.share > 0 || !fault.window.holds_at(Duration{})) continue;
    down.insert(down.end(), fault.links.begin(), fault.links.end());
  }
  return down;
}

Schedule flow_schedule(std::span<const Flow> flows, std::vector<VertexId> ends,
                       Efficiency efficiency) {
  ScheduleBuilder builder{std::move(ends), 1_B};
  for (std::uint32_t index = 0; index < flows.size(); ++index) {
    Channel channel{builder, {.number = index}};
    channel.open(2 * index, 2 * index + 1, channel.sequence_over({0, flows[index].size.count}));
  }
  Schedule schedule = std::move(builder).finish();
  schedule.efficiency = efficiency;
  return schedule;
}

Plan own_plan(const Roster::Use& use, LibraryPlan planned) {
  std::vector<VertexId> vertices = planned.schedule.participants;
  return {use, std::make_shared<const LibraryPlan>(std::move(planned)), std::move(vertices)};
}

/// Asks the library once for all the groups that are wired alike.
class Planner {
 public:
  Planner(const Scenario& scenario, const Library& library, const Plans::Options& options)
      : cluster_{*scenario.cluster},
        library_{library},
        options_{options},
        down_{down_from_the_start(scenario.faults.links)} {}

  Plan plan(const Roster::Use& use, Collective collective) {
    const auto [settled, is_first] = algorithms_.try_emplace({use.job, use.communication});
    if (is_first) settled->second = options_.settle(use, collective);
    collective.algorithm = settled->second;
    // Only an all-reduce has two ways to go straight to the peers.
    if (collective.algorithm == Algorithm::direct && collective.op != Operation::all_reduce)
      collective.algorithm = Algorithm::naive;
    collective.may_bundle = options_.may_bundle && options_.fidelity != Fidelity::messages &&
                            collective.data.kind < InputData::Kind::listed;
    collective.memory = options_.memory;
    auto& model = models_[hash_of(use.job, use.communication,
                                  library_.layout_key(collective.ranks, collective.algorithm))];
    if (model) {
      if (auto vertices = moved_to(model->schedule, collective.ranks))
        return {use, model, std::move(*vertices)};
    }
    Plan own = own_plan(use, library_.plan(collective, down_));
    model = own.shared;
    return own;
  }

 private:
  /// The schedule's participants for other GPUs. None if it depends on the network's switches.
  std::optional<std::vector<VertexId>> moved_to(const Schedule& schedule,
                                                std::vector<VertexId> gpus) {
    if (schedule.is_bundled) return std::nullopt;
    if (schedule.participants.size() == schedule.ranks) return gpus;
    if (nvswitch_of_.empty()) find_nvswitches();
    std::unordered_map<VertexId, VertexId> moved;
    for (Rank rank = 0; rank < schedule.ranks; ++rank) {
      moved.try_emplace(nvswitch_of_[schedule.participants[rank]], nvswitch_of_[gpus[rank]]);
    }
    for (const VertexId a_switch : std::span{schedule.participants}.subspan(schedule.ranks)) {
      if (cluster_.vertices[a_switch].role != Role::nvswitch || !moved.contains(a_switch))
        return std::nullopt;
      gpus.push_back(moved[a_switch]);
    }
    return gpus;
  }

  void find_nvswitches() {
    nvswitch_of_.resize(cluster_.vertices.size());
    for (LinkId link = 0; link < cluster_.links(); ++link) {
      if (cluster_.vertices[cluster_.target(link)].role == Role::nvswitch)
        nvswitch_of_[cluster_.source(link)] = cluster_.target(link);
    }
  }

  const Cluster& cluster_;
  const Library& library_;
  const Plans::Options& options_;
  std::vector<LinkId> down_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Algorithm> algorithms_;
  std::unordered_map<std::uint64_t, std::shared_ptr<const LibraryPlan>> models_;
  std::vector<VertexId> nvswitch_of_;
};

}  // namespace

Plans::Plans(const Scenario& scenario, const Library& library, const Options& options)
    : workload_{scenario.workload}, roster_{workload_}, fidelity_{options.fidelity} {
  Planner planner{scenario, library, options};
  for (const Roster::Use& use : roster_.uses) {
    options.meter.advance(0);
    std::vector<VertexId> gpus;
    for (const auto member : roster_.members[use.group])
      gpus.push_back(roster_.workers[member.worker].gpu);
    const Communication& what = workload_.jobs[use.job].program->communications[use.communication];
    if (const auto* flows = std::get_if<std::vector<Flow>>(&what)) {
      plans_.push_back(
          own_plan(use, {flow_schedule(*flows, std::move(gpus), library.efficiency())}));
    } else if (std::holds_alternative<Collective>(what)) {
      Collective collective = std::get<Collective>(what);
      collective.ranks = std::move(gpus);
      plans_.push_back(planner.plan(use, std::move(collective)));
    }
  }
  initial_ = plans_.size();
  by_group_ = Jagged<PlanId>::filed(roster_.members.rows(), [&](const auto& file) {
    for (PlanId id = 0; id < initial_; ++id) file(plans_[id].use.group, id);
  });
  for (PlanId id = 0; id < initial_; ++id) {
    if (plans_[id].vertices.size() > plans_[id].schedule().ranks)
      add_successors(id, scenario.faults.links, library);
  }
  double connections = 0;
  for (const Plan& plan : plans_) {
    const auto [entry, is_new] = by_schedule_.try_emplace(&plan.schedule());
    if (is_new) entry->second = size_of(plan.schedule());
    sizes_.push_back(&entry->second);
    if (sizes_.size() > initial_) continue;
    if (is_new) connections += plan.schedule().connection_count();
    const double calls = 1.0 * plan.use.calls * workload_.iterations;
    calls_ += calls;
    total_.messages += entry->second.messages * calls;
    total_.events += entry->second.events * calls;
  }
  const double most = std::max(most_events_by_default, events_a_profiled_connection * connections);
  if (fidelity_ == Fidelity::automatic)
    fidelity_ = events() > most ? Fidelity::calls : Fidelity::messages;
}

// Where every rank sends to many peers at once, each message's end changes the rates of many
// others, and those change more. A schedule that leaves messages out has none to time.
Plans::Size Plans::size_of(const Schedule& schedule) {
  constexpr double free_peers = 8;
  Size size{1.0 * schedule.messages(), 0, std::vector<bool>(schedule.ranks)};
  double unhindered = 0;  // pairs of ranks
  for (ConnectionId id = 0; id < schedule.connection_count(); ++id) {
    const Connection& connection = schedule.connections[id];
    if (connection.is_local()) continue;
    if (connection.to < schedule.ranks) size.receives[connection.to] = true;
    unhindered += schedule.waits[id].empty() ? 1 : 0;
  }
  const double crowding = std::max(unhindered / schedule.ranks / free_peers, 1.0);
  size.events = schedule.is_bundled || schedule.is_coalesced
                    ? std::numeric_limits<double>::infinity()
                    : size.messages * crowding * crowding;
  return size;
}

// A new tree is built once routing has learnt of the loss. Where there is no other tree, the old
// one waits for its switch.
void Plans::add_successors(PlanId id, std::span<const LinkFault> faults, const Library& library) {
  std::multimap<Duration, const LinkFault*> failures;
  for (const LinkFault& fault : faults) {
    if (fault.whole_switch && fault.share == 0 && fault.reroute_delay < fault.window.duration) {
      failures.emplace(extended(fault.window.start, fault.reroute_delay), &fault);
    }
  }
  if (failures.empty()) return;
  std::vector<LinkId> down = down_from_the_start(faults);
  for (const auto& [time, fault] : failures) {
    down.insert(down.end(), fault->links.begin(), fault->links.end());
    if (std::ranges::count(plans_[id].vertices, *fault->whole_switch) == 0) continue;
    try {
      Plan next = own_plan(plans_[id].use, library.plan(*collective(plans_[id]), down));
      next.from = plans_[id].until = time;
      plans_[id].successor = static_cast<PlanId>(plans_.size());
      id = plans_[id].successor;
      plans_.push_back(std::move(next));
    } catch (const InvalidConfig&) {
      down.resize(down.size() - fault->links.size());
    }
  }
}

PlanId Plans::find(std::uint32_t group, std::uint32_t communication) const {
  const auto communication_of = [&](PlanId id) { return plans_[id].use.communication; };
  const std::span<const PlanId> own = by_group_[group];
  const auto found = std::ranges::lower_bound(own, communication, {}, communication_of);
  return found != own.end() && communication_of(*found) == communication ? *found : no_plan;
}

std::optional<Collective> Plans::collective(const Plan& plan) const {
  const auto* written = std::get_if<Collective>(
      &workload_.jobs[plan.use.job].program->communications[plan.use.communication]);
  if (written == nullptr) return std::nullopt;
  Collective collective = *written;
  collective.algorithm = plan.shared->choice.algorithm;
  collective.ranks.assign(plan.gpus().begin(), plan.gpus().end());
  return collective;
}

}  // namespace collsim
