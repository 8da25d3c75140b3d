#include "sim/studies/explain/blame.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "sim/engine/meter.hpp"
#include "sim/studies/common/parallel.hpp"
#include "sim/studies/explain/suspects.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_contended_groups = 3;
constexpr std::uint32_t nudges = 4;
/// Of the run's time: how late a nudged rank may join, and the least cost that counts.
constexpr double nudge_share = 1e-5;
constexpr double rounding_share = 1e-7;

/// A change to the scenario, and what to do with the time that it saves.
struct WhatIf {
  std::function<void(Scenario&)> change;
  std::function<void(Duration saved)> note;
};

class BlameAnalysis {
 public:
  BlameAnalysis(Scenario scenario, const ObservedTrial& observed, const Stopwatch& stopwatch,
                int threads)
      : scenario_{std::move(scenario)},
        observed_{observed},
        stopwatch_{stopwatch},
        threads_{threads},
        rounding_{on_clock(Seconds{observed.time} * rounding_share)},
        nudge_{on_clock(Seconds{observed.time} * nudge_share) + Duration{2}} {
    scenario_.faults.ranks =
        drawn_for_trial(scenario_.faults.ranks, {scenario_.seed, observed.trial});
    suspects_ = suspects_among(*scenario_.cluster, scenario_.faults);
  }

  // The first round shows which questions of the second are worth their reruns.
  BlameList conclude(Meter meter) && {
    ask_about_each_fault();
    ask_whether_sharing_matters();
    ask_about_pauses();
    rerun(meter.part(0.5));

    if (faults_mask_each_other()) ask_about_each_fault_alone();
    if (sharing_matters_) {
      ask_about_ecmp();
      ask_about_contended_links();
      if (observed_.error == Duration{}) ask_about_chaos();
    }
    rerun(meter.part(0.5));
    return ranked();
  }

 private:
  void ask_about_each_fault() {
    for (FaultSuspect& suspect : suspects_) {
      asked_.push_back({[&](Scenario& what_if) { suspect.fix(what_if.faults); },
                        [&](Duration saved) { suspect.blame.cost = saved; }});
    }
    if (suspects_.size() < 2) return;
    asked_.push_back({[](Scenario& what_if) { what_if.faults = without_faults(what_if.faults); },
                      [this](Duration saved) { all_faults_ = saved; }});
  }

  [[nodiscard]] bool faults_mask_each_other() const {
    Seconds one_by_one{};
    for (const FaultSuspect& suspect : suspects_) one_by_one += suspect.blame.cost;
    return all_faults_ && *all_faults_ > one_by_one + rounding_;
  }

  void ask_about_each_fault_alone() {
    for (FaultSuspect& suspect : suspects_) {
      const auto fix_the_others = [&](Scenario& what_if) {
        for (const FaultSuspect& other : suspects_) {
          if (&other != &suspect) other.fix(what_if.faults);
        }
      };
      asked_.push_back({fix_the_others,
                        [&](Duration saved) { suspect.blame.cost_alone = *all_faults_ - saved; }});
    }
  }

  void ask_whether_sharing_matters() {
    const auto& [shared, contended] = observed_.contention;
    if (shared.empty() || (contended.empty() && suspects_.empty())) return;
    asked_.push_back(
        {[this](Scenario& what_if) { what_if.unshared_links = observed_.contention.shared; },
         [this](Duration saved) { sharing_matters_ = saved != Duration{}; }});
  }

  void ask_about_contention(std::string cause, const std::vector<LinkId>& links,
                            std::function<void(Scenario&)> change) {
    const auto note = [this, cause = std::move(cause), links](Duration saved) {
      if (saved > Duration{})
        contention_.push_back({.cause = cause, .links = links, .cost = saved});
    };
    asked_.push_back({std::move(change), note});
  }

  /// Names the busiest of the links between switches, where hashes collide.
  void ask_about_ecmp() {
    const Cluster& cluster = *scenario_.cluster;
    if (cluster.routing == Routing::adaptive) return;
    const auto spread_traffic = [](Scenario& what_if) {
      auto adaptive = std::make_shared<Cluster>(*what_if.cluster);
      adaptive->routing = Routing::adaptive;
      what_if.cluster = std::move(adaptive);
    };
    for (std::vector<LinkId> group : observed_.contention.contended) {
      std::erase_if(group, [&](LinkId link) {
        return cluster.is_gpu(cluster.source(link)) || cluster.is_gpu(cluster.target(link));
      });
      if (group.empty()) continue;
      return ask_about_contention(std::string{routing_names.at(std::size_t(cluster.routing))},
                                  group, spread_traffic);
    }
  }

  /// Ports that pause for as long as each other go together. One that has a fault is blamed for
  /// that.
  void ask_about_pauses() {
    std::map<Duration, std::vector<LinkId>, std::greater<>> by_time;
    for (const auto& [link, root] : observed_.pauses.roots) {
      const auto is_of_it = [id = link](const LinkFault& fault) {
        return std::ranges::count(fault.links, id) > 0;
      };
      if (!root.victims.empty() && std::ranges::none_of(scenario_.faults.links, is_of_it))
        by_time[root.time].push_back(link);
    }
    for (std::size_t asked = 0; const auto& [time, links] : by_time) {
      if (asked++ < most_contended_groups)
        ask_about_contention("back_pressure", links, [ports = links](Scenario& what_if) {
          what_if.unshared_links = ports;
        });
    }
  }

  void ask_about_contended_links() {
    auto groups = observed_.contention.contended;
    // A paused link is only where its root was felt.
    const std::vector<Duration>& paused = observed_.pauses.paused;
    for (auto& group : groups)
      std::erase_if(group,
                    [&](LinkId link) { return !paused.empty() && paused[link] > Duration{}; });
    std::erase(groups, std::vector<LinkId>{});
    groups.resize(std::min(groups.size(), most_contended_groups));
    for (const auto& group : groups) {
      ask_about_contention("contended", group,
                           [group](Scenario& what_if) { what_if.unshared_links = group; });
    }
  }

  void ask_about_chaos() {
    for (std::uint32_t index = 0; index < nudges; ++index) {
      const auto nudge_all = [this, index](Scenario& what_if) {
        RankFault nudge{.gpus = std::vector<VertexId>(what_if.cluster->gpus()),
                        .delay = {Distribution::Shape::uniform, nudge_ / 2, nudge_ / 2},
                        .window = {.duration = Duration{1}},
                        .number = ~index};
        std::iota(nudge.gpus.begin(), nudge.gpus.end(), 0);
        what_if.faults.ranks.push_back(std::move(nudge));
      };
      asked_.push_back({nudge_all, [this](Duration saved) { nudged_.push_back(saved); }});
    }
  }

  /// A what-if that cannot finish, as when it runs into a later outage, tells nothing.
  void rerun(Meter meter) {
    const std::vector<WhatIf> asked = std::exchange(asked_, {});
    if (asked.empty()) return meter.advance(1);
    std::vector<std::optional<Duration>> times(asked.size());
    for_each_in_parallel(std::ssize(asked), threads_, [&] {
      return [&](std::int64_t index) {
        Scenario what_if = scenario_;
        asked[index].change(what_if);
        try {
          times[index] = stopwatch_(what_if)(observed_.trial, meter.part(1.0 / asked.size()));
        } catch (const Unfinished&) {
          times[index].reset();
        }
      };
    });
    for (std::size_t index = 0; index < asked.size(); ++index) {
      if (!times[index]) continue;
      const Duration saved = observed_.time - *times[index];
      asked[index].note(abs(saved) > rounding_ ? saved : Duration{});
    }
  }

  [[nodiscard]] BlameList ranked() const {
    BlameList list{.all_faults = all_faults_};
    const auto [least, most] = std::ranges::minmax(nudged_);
    list.is_chaotic = most - least > 2 * nudge_;
    list.chaotic_spread = list.is_chaotic ? most - least : observed_.error;

    for (const FaultSuspect& suspect : suspects_) list.entries.push_back(suspect.blame);
    list.entries.insert(list.entries.end(), contention_.begin(), contention_.end());
    const Duration noise = std::max(list.chaotic_spread, 2 * rounding_);
    for (Blame& blame : list.entries) {
      blame.masked = blame.cost_alone > std::max(blame.cost, Duration{}) + noise;
      blame.unresolved = list.chaotic_spread > Duration{} && abs(blame.cost) <= list.chaotic_spread;
    }
    std::ranges::stable_sort(list.entries, std::greater{}, [](const Blame& blame) {
      return std::pair{blame.cost, blame.cost_alone};
    });
    return list;
  }

  Scenario scenario_;  // with this trial's faults
  const ObservedTrial& observed_;
  const Stopwatch& stopwatch_;
  int threads_;
  Duration rounding_;
  Duration nudge_;
  std::vector<WhatIf> asked_;

  std::vector<FaultSuspect> suspects_;
  std::optional<Duration> all_faults_;
  bool sharing_matters_ = false;
  std::vector<Blame> contention_;
  std::vector<Duration> nudged_{Duration{}};  // time saved, starting with the run itself
};

/// Links this close in load are equally busy, and fixing one of them alone would return nothing.
constexpr double equally_busy = 0.99;

struct LinkUse {
  std::optional<std::pair<VertexId, VertexId>> first_pair;
  bool several_senders = false;
  bool several_receivers = false;
  double busy_seconds = 0;
};

}  // namespace

BlameList assign_blame(const Scenario& scenario, const ObservedTrial& observed,
                       const Stopwatch& stopwatch, int threads, Meter meter) {
  return BlameAnalysis{scenario, observed, stopwatch, threads}.conclude(meter);
}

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
