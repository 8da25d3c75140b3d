#include "sim/runtime/error_sample.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "sim/runtime/flow_calls.hpp"
#include "sim/runtime/message_calls.hpp"

namespace collsim {
namespace {

constexpr std::size_t groups_a_communication = 3;
constexpr std::size_t calls_a_group = 8;
constexpr std::size_t most_seen_calls = 1024;  // of a group
constexpr double most_sampled_events = 4e5;

/// For calls that are too large to run again: the error of what the model only approximates,
constexpr double error_of_doubtful = 0.1;
/// and that of the rest.
constexpr double least_error = 1e-4;

/// Of some calls under both models.
struct Gap {
  Seconds error{};
  Seconds time{};

  [[nodiscard]] double share() const {
    return std::max(least_error, time > Seconds{} ? error / time : 0);
  }
};

}  // namespace

ErrorSample::ErrorSample(const TrialSetup& setup, CallRoutes& routes, const Rivalry& rivalry,
                         const Folding& folding)
    : setup_{setup},
      routes_{routes},
      rivalry_{rivalry},
      folding_{folding},
      watch_of_(setup.plans.all().size()) {
  setup_.meter = setup.meter.part(0);
  setup_.deadline = never;
  const auto plans = setup.plans.initial();
  // Those that a passing fault touches are few, so they have a lot of their own.
  using Lot = std::vector<std::pair<std::uint64_t, PlanId>>;
  std::map<std::tuple<std::uint32_t, std::uint32_t, bool>, Lot> lots;
  for (PlanId id = 0; id < plans.size(); ++id) {
    lots[{plans[id].use.job, plans[id].use.communication, routes.is_exposed(id)}].emplace_back(
        setup.draws.of(Drawn::sample, id), id);
  }
  const auto users = Jagged<PlanId>::filed(setup.network.cluster().links(), [&](const auto& file) {
    for (PlanId id = 0; id < plans.size(); ++id) {
      for (const LinkId link : routes.calm(id).links) {
        if (rivalry.is_contested(link) && fits(id)) file(link, id);
      }
    }
  });
  for (auto& [kind, lot] : lots) {
    std::ranges::sort(lot);
    lot.resize(std::min(lot.size(), groups_a_communication));
    for (const auto& [luck, id] : lot) {
      watch(id);
      if (!fits(id)) continue;
      std::set<PlanId> near;
      for (const LinkId link : routes.calm(id).links)
        near.insert(users[link].begin(), users[link].end());
      near.erase(id);
      for (const PlanId other : near) watch(other);
      neighbours_[id].assign(near.begin(), near.end());
    }
  }
}

/// The plan that stands for it.
PlanId ErrorSample::simulated(PlanId id) const {
  const Roster::Use& use = setup_.plans[id].use;
  return setup_.plans.find(folding_.groups.first_member[folding_.groups.class_of[use.group]],
                           use.communication);
}

bool ErrorSample::fits(PlanId id) const { return setup_.plans.events(id) <= most_sampled_events; }

void ErrorSample::watch(PlanId id) {
  Watch& watch = watches_[simulated(id)];
  for (id = simulated(id); id != no_plan; id = setup_.plans[id].successor) watch_of_[id] = &watch;
}

void ErrorSample::note(Watch& watch, const CollectiveCall& call, Duration end) {
  const CallProfile& calm = *routes_.calm(call.plan).profile;
  const Duration took = end - call.last_join;
  const Duration lasts = std::min(calm.lasts, took);
  const Duration usual = lasts + setup_.plans[call.plan].schedule().launch.startup;
  const Duration head_start = std::min(call.last_join - std::ranges::min(call.joins), lasts);
  watch.time += took;
  watch.doubtful += abs(took - usual) + std::min(calm.crowded + head_start, lasts);
  if (watch.calls.size() < most_seen_calls)
    watch.calls.push_back({call.series, call.joins, {call.last_join, end}});
}

/// The drawn groups take turns, until each has had its calls or the events are spent.
std::vector<ErrorSample::Pick> ErrorSample::excerpt() const {
  std::vector<PlanId> drawn;
  drawn.reserve(neighbours_.size());
  for (const auto& [id, near] : neighbours_) drawn.push_back(id);
  std::ranges::sort(drawn, {}, [&](PlanId id) { return setup_.draws.of(Drawn::sample, id); });

  std::set<Pick> picks;
  double spare = most_sampled_events;
  const auto take = [&](PlanId id, std::size_t call) {
    const bool is_affordable = setup_.plans.events(id) <= spare;
    if (is_affordable && picks.emplace(id, call).second) spare -= setup_.plans.events(id);
    return is_affordable;
  };
  for (std::size_t turn = 0; turn < calls_a_group; ++turn) {
    for (const PlanId id : drawn) {
      const std::vector<SeenCall>& own = watch_of_[simulated(id)]->calls;
      const std::size_t call = pick(setup_.draws.of(Drawn::sample, id, turn), own.size());
      if (own.empty() || !take(id, call)) continue;
      for (const PlanId other : neighbours_.at(id)) {
        const std::vector<SeenCall>& seen = watch_of_[simulated(other)]->calls;
        auto met = std::ranges::partition_point(
            seen, [&](const SeenCall& one) { return one.span.end <= own[call].span.start; });
        for (; met != seen.end() && met->span.start < own[call].span.end; ++met)
          take(other, met - seen.begin());
      }
    }
  }
  return {picks.begin(), picks.end()};
}

/// Gives the end of each call, or `never`.
std::vector<Duration> ErrorSample::rerun(std::span<const Pick> picks, Fidelity model) {
  struct Rerun : CollectiveCall {
    Duration end{};
    std::size_t left = 0;
  };
  const OnLeave on_leave = [](CollectiveCall& call, std::uint32_t /*slot*/, Duration end) {
    auto& own = static_cast<Rerun&>(call);
    own.end = std::max(own.end, end);
    ++own.left;
  };
  const Roster& roster = setup_.plans.roster();
  const Folding unfolded{roster};
  setup_.network.move_to(Duration{});
  auto timer = model == Fidelity::calls ? flow_calls(setup_, on_leave, routes_, rivalry_, unfolded)
                                        : lone_calls(setup_, on_leave);
  if (!timer) timer = message_calls(setup_, on_leave, nullptr);

  std::deque<Rerun> calls;
  for (const auto& [id, number] : picks) {
    const SeenCall& seen = watch_of_[simulated(id)]->calls[number];
    const std::uint32_t group = setup_.plans[id].use.group;
    const auto size = static_cast<std::uint32_t>(roster.members[group].size());
    Rerun& call = calls.emplace_back(Rerun{{id, group, seen.series, unfolded.member_slots[group],
                                            Joins(size, never), size, seen.span.start}});
    for (Rank member = 0; member < size; ++member) {
      const auto [worker, membership] = roster.members[group][member];
      call.joins[member] =
          seen.joins[folding_.slots[folding_.workers.class_of[worker]][membership].number];
      --call.absent;
      timer->join(call, member);
    }
  }
  timer->run();
  std::vector<Duration> ends;
  ends.reserve(calls.size());
  for (const Rerun& call : calls) ends.push_back(call.left == call.joins.size() ? call.end : never);
  return ends;
}

std::vector<std::vector<double>> ErrorSample::measure() {
  const Plans& plans = setup_.plans;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Gap> by_communication;
  if (const std::vector<Pick> picks = excerpt(); !picks.empty()) {
    const std::vector<Duration> whole = rerun(picks, Fidelity::calls);
    const std::vector<Duration> exact = rerun(picks, Fidelity::messages);
    for (std::size_t at = 0; at < picks.size(); ++at) {
      if (whole[at] == never || exact[at] == never) continue;
      const auto [id, number] = picks[at];
      Gap& gap = by_communication[{plans[id].use.job, plans[id].use.communication}];
      gap.error += abs(whole[at] - exact[at]);
      gap.time += whole[at] - watch_of_[simulated(id)]->calls[number].span.start;
    }
  }

  std::vector<std::vector<Gap>> by_label;
  for (const Job& job : plans.workload().jobs) by_label.emplace_back(job.program->labels.size());
  for (const auto& [id, watch] : watches_) {
    const Roster::Use& use = plans[id].use;
    const auto measured = by_communication.find({use.job, use.communication});
    Gap& gap = by_label[use.job][use.label];
    gap.error += measured != by_communication.end() ? measured->second.share() * watch.time
                                                    : error_of_doubtful * watch.doubtful;
    gap.time += watch.time;
  }
  std::vector<std::vector<double>> shares;
  for (const std::vector<Gap>& gaps : by_label) {
    shares.emplace_back();
    for (const Gap& gap : gaps) shares.back().push_back(gap.share());
  }
  return shares;
}

}  // namespace collsim
