#include "sim/studies/playback/arrangement.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <vector>

namespace collsim {
namespace {

using TalkingPeers = std::vector<std::set<Participant>>;

void hang_below(Participant at, const TalkingPeers& peers, std::vector<Participant>& parents) {
  for (const Participant peer : peers[at]) {
    if (parents[peer] != peers.size()) continue;
    parents[peer] = at;
    hang_below(peer, peers, parents);
  }
}

/// The order in which each rank's first connection leads round, if it passes them all.
std::vector<Participant> circle_of_ranks(const Schedule& schedule) {
  std::vector<Participant> circle{0};
  while (circle.size() < schedule.ranks) {
    const auto out = std::ranges::find_if(schedule.connections, [&](const Connection& connection) {
      return connection.from == circle.back() && !connection.is_local();
    });
    if (out == schedule.connections.end() || out->to >= schedule.ranks ||
        std::ranges::count(circle, out->to) > 0) {
      circle.resize(schedule.ranks);
      std::iota(circle.begin(), circle.end(), 0);
    } else {
      circle.push_back(out->to);
    }
  }
  return circle;
}

/// Of switches, the one with most others around it.
Participant top_participant(const Schedule& schedule, const Collective& collective,
                            const TalkingPeers& peers) {
  if (peers.size() == schedule.ranks) return collective.root;
  const auto switches_among = [&](const std::set<Participant>& some) {
    return std::distance(some.lower_bound(schedule.ranks), some.end());
  };
  return std::ranges::max_element(peers.begin() + schedule.ranks, peers.end(), {}, switches_among) -
         peers.begin();
}

}  // namespace

Arrangement arrangement_of(const Schedule& schedule, const Collective& collective) {
  const auto size = static_cast<Participant>(schedule.participants.size());
  TalkingPeers peers(size);
  for (const Connection& connection : schedule.connections) {
    if (connection.is_local()) continue;
    peers[connection.from].insert(connection.to);
    peers[connection.to].insert(connection.from);
  }
  std::size_t ends = 0;
  for (const auto& some : peers) ends += some.size();
  const Participant top = top_participant(schedule, collective, peers);
  std::vector<Participant> parents(size, size);
  parents[top] = top;
  hang_below(top, peers, parents);

  const bool is_tree = ends / 2 + 1 == size && std::ranges::count(parents, size) == 0;
  const bool is_chain =
      peers[top].size() < 2 &&
      std::ranges::all_of(peers, [](const auto& some) { return some.size() < 3; });
  Arrangement arrangement{.circle = circle_of_ranks(schedule)};
  if (!is_tree || is_chain) {
    for (Participant who = schedule.ranks; who < size; ++who) arrangement.middle.push_back(who);
    return arrangement;
  }
  if (size < 4 || peers[top].size() + 1 < size) {
    return {.shape = Arrangement::Shape::tree, .parents = parents};
  }
  return {Arrangement::Shape::star, {peers[top].begin(), peers[top].end()}, {top}};
}

}  // namespace collsim
