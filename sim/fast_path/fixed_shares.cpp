#include "sim/fast_path/fixed_shares.hpp"

#include <algorithm>
#include <numeric>

#include "sim/fast_path/bands.hpp"

namespace collsim {
namespace {

/// The bytes that have crossed one link, as a function of the round.
class LinkCrowd {
 public:
  void clear() { bends_.clear(); }

  /// Spreads the bytes evenly over the rounds from `first` to before `end`.
  void add(std::int64_t first, std::int64_t end, double bytes) {
    const double pace = bytes / (end - first);
    bend(first).pace += pace;
    bend(end).pace -= pace;
  }

  /// Once all are added.
  void sum_up() {
    std::ranges::sort(bends_, {}, &Bend::round);
    for (std::size_t at = 1; at < bends_.size(); ++at) {
      bends_[at].before = bends_[at - 1].before_round(bends_[at].round);
      bends_[at].pace += bends_[at - 1].pace;
    }
  }

  [[nodiscard]] double before(std::int64_t round) const {
    return std::prev(std::ranges::upper_bound(bends_, round, {}, &Bend::round))
        ->before_round(round);
  }

 private:
  struct Bend {
    std::int64_t round = 0;
    double pace = 0;  // bytes a round from here on; until the sum, its change
    double before = 0;

    [[nodiscard]] double before_round(std::int64_t later) const {
      return before + pace * (later - round);
    }
  };

  // Neighbours mostly send in the same rounds, or one after another.
  Bend& bend(std::int64_t round) {
    const auto latest = bends_.end() - std::min<std::ptrdiff_t>(2, std::ssize(bends_));
    const auto same = std::ranges::find(latest, bends_.end(), round, &Bend::round);
    return same == bends_.end() ? bends_.emplace_back(Bend{round}) : *same;
  }

  std::vector<Bend> bends_;
};

struct LinkUser {
  ConnectionId connection = 0;
  float weight = 0;
};

/// For each connection, the first of those with which it alternates its messages, as a tree's
/// parent does between its children. They never send at once.
std::vector<ConnectionId> first_in_turn(const RoutedSchedule& routed) {
  std::vector<ConnectionId> firsts(routed.size());
  std::iota(firsts.begin(), firsts.end(), 0);
  for (ConnectionId id = 0; id < routed.size(); ++id) {
    for (const auto [on, offset, until] : routed.waits[id]) {
      if (until == Until::left && offset == 0 && routed.messages(on) > 1) firsts[id] = firsts[on];
    }
  }
  return firsts;
}

}  // namespace

RoutedSchedule with_fixed_shares(RoutedSchedule routed) {
  if (!routed.shares_links()) return routed;
  const auto lags = lags_or_zeros(routed);
  const auto users = Jagged<LinkUser>::filed(routed.links.size(), [&](const auto& file) {
    for (ConnectionId id = 0; id < routed.size(); ++id) {
      if (routed.bytes(id) == 0) continue;
      for (const auto [link, weight] : routed.loads[id])
        file(link, {id, static_cast<float>(weight)});
    }
  });
  routed.loads = Jagged<Load>::of_empty_rows(routed.size());

  const std::vector<ConnectionId> firsts = first_in_turn(routed);
  std::vector<double> own(routed.size());  // the bytes on one link, by the first in turn
  LinkCrowd crowd;
  for (std::size_t link = 0; link < users.rows(); ++link) {
    crowd.clear();
    for (const auto [id, weight] : users[link]) own[firsts[id]] = 0;
    for (const auto [id, weight] : users[link]) {
      crowd.add(lags[id], lags[id] + routed.messages(id), routed.bytes(id) * weight);
      own[firsts[id]] += routed.bytes(id) * weight;
    }
    crowd.sum_up();
    for (const auto [id, weight] : users[link]) {
      const double bytes = own[firsts[id]];
      const double met = crowd.before(lags[id] + routed.messages(id)) - crowd.before(lags[id]);
      Bandwidth& rate = routed.connections[id].top_rate;
      rate = std::min(rate, routed.links[link].capacity * (bytes / weight / std::max(met, bytes)));
    }
  }
  return routed;
}

}  // namespace collsim
