// A rank waits for each member that has not joined its latest call in a group. The ranks at fault
// are those that others wait for, and that wait for nobody.

#include "sim/studies/replay/hang.hpp"

#include <algorithm>
#include <set>

namespace collsim {
namespace {

using FlightCall = FlightDump::Call;

class WaitGraph {
 public:
  explicit WaitGraph(const FlightDumps& dumps) : dumps_{dumps} {
    for (const auto& [rank, dump] : dumps) {
      for (const FlightCall& call : dump.calls) {
        if (!call.peer) latest_[call.group][rank] = &call;
        if (!call.has_ended) oldest_.try_emplace(rank, &call);
      }
    }
    for (const auto& [group, by_rank] : latest_) add_waits_in(group, by_rank);
    // A send that is queued behind a collective waits for that, and not for its peer.
    for (const auto& [rank, call] : oldest_) {
      if (call->peer && !has_hop_to(*call->peer, rank) && !waits_.contains(rank))
        hops_[rank] = *call->peer;
    }
  }

  std::vector<Hang> hangs() && {
    // A rank whose GPU has stopped also has hops under way, to peers that have long gone on.
    const auto by_collectives = waiters_;
    for (const auto& [rank, peer] : hops_) {
      if (!by_collectives.contains(rank) || !waiting_for(rank).contains(peer))
        add_wait(rank, peer, *oldest_.at(rank));
    }
    std::vector<Hang> hangs;
    for (const auto& [rank, waiters] : waiters_) {
      if (!waits_.contains(rank)) hangs.push_back(hang_at(rank));
    }
    if (hangs.empty() && !waiters_.empty()) hangs.push_back(cycle());
    if (hangs.empty() && !oldest_.empty()) hangs.push_back(stuck_call());
    std::ranges::stable_sort(hangs, {}, [](const Hang& hang) {
      return std::pair{hang.kind == Cause::Kind::untraced, -std::ssize(hang.waiting)};
    });
    return hangs;
  }

 private:
  using ByRank = std::map<std::int64_t, const FlightCall*>;

  [[nodiscard]] FlightDump::Group group_at(std::int64_t rank, const std::string& name) const {
    const auto& groups = dumps_.at(rank).groups;
    return groups.contains(name) ? groups.at(name) : FlightDump::Group{};
  }

  [[nodiscard]] bool has_hop_to(std::int64_t rank, std::int64_t peer) const {
    return dumps_.contains(rank) &&
           std::ranges::any_of(dumps_.at(rank).calls, [&](const FlightCall& call) {
             return !call.has_ended && call.peer == peer;
           });
  }

  void add_wait(std::int64_t rank, std::int64_t awaited, const FlightCall& call) {
    waits_[rank] = awaited;
    waiters_[awaited].try_emplace(rank, &call);
  }

  void add_waits_in(const std::string& group, const ByRank& by_rank) {
    const auto [leader, furthest] =
        *std::ranges::max_element(by_rank, {}, [](const auto& one) { return one.second->number; });
    ByRank joined = by_rank;
    std::erase_if(joined, [&, number = furthest->number](const auto& one) {
      return one.second->number < number;
    });
    if (std::ranges::any_of(joined, [](const auto& one) { return one.second->has_ended; })) return;
    // A rank without a dump may have joined. It is a suspect only if nothing else holds the others.
    const bool is_held_here = std::ranges::all_of(
        joined, [&](const auto& one) { return oldest_.at(one.first)->group == group; });
    for (const std::int64_t member : group_at(leader, group).ranks) {
      if (joined.contains(member) || !(dumps_.contains(member) || is_held_here)) continue;
      for (const auto& [rank, call] : joined) add_wait(rank, member, *call);
    }
  }

  [[nodiscard]] std::set<std::int64_t> waiting_for(std::int64_t root) const {
    std::set<std::int64_t> seen;
    for (std::vector open{root}; !open.empty();) {
      const auto waiters = waiters_.find(open.back());
      open.pop_back();
      if (waiters == waiters_.end()) continue;
      for (const auto& [rank, call] : waiters->second) {
        if (seen.insert(rank).second) open.push_back(rank);
      }
    }
    return seen;
  }

  [[nodiscard]] Hang hang_at(std::int64_t root) const {
    const auto [waiter, call] = *std::ranges::min_element(
        waiters_.at(root), {}, [](const auto& one) { return one.second->peer.has_value(); });
    const std::set waiting = waiting_for(root);
    return {dumps_.contains(root) ? Cause::Kind::missing : Cause::Kind::untraced,
            {root},
            *call,
            group_at(waiter, call->group).role,
            {waiting.begin(), waiting.end()}};
  }

  [[nodiscard]] Hang cycle() const {
    std::vector path{waits_.begin()->first};
    while (std::ranges::count(path, path.back()) == 1) path.push_back(waits_.at(path.back()));
    Hang hang = hang_at(path.back());
    hang.ranks.assign(std::ranges::find(path, path.back()), path.end() - 1);
    hang.is_cycle = true;
    return hang;
  }

  /// Of the oldest calls, the one that most ranks are in.
  [[nodiscard]] Hang stuck_call() const {
    std::map<std::string, std::vector<std::int64_t>> by_group;
    for (const auto& [rank, call] : oldest_) by_group[call->group].push_back(rank);
    const auto& [group, ranks] =
        *std::ranges::max_element(by_group, {}, [](const auto& one) { return one.second.size(); });
    return {Cause::Kind::network, ranks, *oldest_.at(ranks.front()),
            group_at(ranks.front(), group).role, ranks};
  }

  const FlightDumps& dumps_;
  std::map<std::string, ByRank> latest_;        // collective, by group
  ByRank oldest_;                               // that has not ended
  std::map<std::int64_t, std::int64_t> hops_;   // to a peer that has none the other way
  std::map<std::int64_t, std::int64_t> waits_;  // one that each waits for
  std::map<std::int64_t, ByRank> waiters_;      // by the awaited rank
};

}  // namespace

std::vector<Hang> find_hangs(const FlightDumps& dumps) { return WaitGraph{dumps}.hangs(); }

}  // namespace collsim
