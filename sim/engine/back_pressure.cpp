#include "sim/engine/back_pressure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <utility>

#include "sim/engine/meter.hpp"

namespace collsim {
namespace {

constexpr double rounding_of_rates = 1e-9;
/// A whole call's mean rate is a little below that at which its bottleneck runs.
constexpr double nearly_full = 0.9;

}  // namespace

void merge_turns(std::vector<Turn>& turns) {
  std::ranges::stable_sort(turns, {},
                           [](const Turn& turn) { return std::pair{turn.in, turn.out}; });
  std::vector<Turn> merged;
  for (const Turn& turn : turns) {
    if (merged.empty() || merged.back().in != turn.in || merged.back().out != turn.out)
      merged.push_back({turn.in, turn.out});
    merged.back().at_input += turn.at_input;
    merged.back().at_port += turn.at_port;
  }
  turns = std::move(merged);
}

BackPressure::Feed& BackPressure::Link::feed_from(LinkId input) {
  const auto known = std::ranges::find(feeds, input, &Feed::input);
  return known == feeds.end() ? feeds.emplace_back(Feed{input}) : *known;
}

BackPressure::BackPressure(const Cluster& cluster, std::span<const Bandwidth> capacities,
                           const Duration& clock, PauseLog& log)
    : cluster_{cluster},
      capacities_{capacities},
      clock_{clock},
      log_{log},
      links_(capacities.size()) {}

void BackPressure::start(FlowId id, std::span<const Load> loads, Bandwidth top_rate,
                         const InFlight& in_flight) {
  if (id >= flows_.size()) flows_.resize(id + 1);
  Flow& flow = flows_[id];
  flow.in_flight = in_flight;
  flow.top_rate = top_rate.bytes_per_second;
  flow.rate = -1;
  flow.is_live = true;
  flow.crossings.clear();
  for (const auto [link, weight] : loads) {
    flow.crossings.push_back({link, weight, static_cast<std::uint32_t>(links_[link].users.size())});
    links_[link].users.emplace_back(id, flow.crossings.size() - 1);
    links_[link].wanted += weight * flow.top_rate;
  }
  flow.turns.clear();
  for (Turn turn : in_flight.turns) {
    turn.in = links_[turn.in].users.back().second;
    turn.out = links_[turn.out].users.back().second;
    flow.turns.push_back(turn);
  }
  std::ranges::stable_sort(flow.turns, {}, &Turn::out);
  take_up(id);
}

void BackPressure::stop(FlowId id) {
  Flow& flow = flows_[id];
  flow.is_live = false;
  for (const Crossing& crossing : flow.crossings) {
    Link& link = links_[crossing.link];
    const bool matters = joins_flows(crossing.link);
    const auto [moved, at] = link.users[crossing.position] = link.users.back();
    flows_[moved].crossings[at].position = crossing.position;
    link.users.pop_back();
    link.wanted = link.users.empty() ? 0 : link.wanted - crossing.weight * flow.top_rate;
    if (matters) take_up_users(crossing.link);
  }
}

/// Whether the rate of one of its flows can bear on another's.
bool BackPressure::joins_flows(LinkId id) const {
  return links_[id].root != no_link ||
         links_[id].wanted > capacities_[id].bytes_per_second * (1 + rounding_of_rates);
}

void BackPressure::take_up(FlowId id) {
  if (std::exchange(flows_[id].round, round_) != round_) open_.push_back(id);
}

void BackPressure::take_up_users(LinkId id) {
  if (std::exchange(links_[id].round, round_) == round_) return;
  open_links_.push_back(id);
  for (const auto& [user, crossing] : links_[id].users) take_up(user);
}

std::span<const FlowId> BackPressure::settle() {
  log_pauses();
  settled_.clear();
  // A new pause may reach flows that were not taken up.
  for (std::size_t solved = 0; solved < open_.size();) {
    for (; solved < open_.size(); ++solved) {
      const Flow& flow = flows_[open_[solved]];
      for (const Crossing& crossing :
           flow.is_live ? std::span{flow.crossings} : std::span<const Crossing>{}) {
        if (joins_flows(crossing.link)) take_up_users(crossing.link);
      }
    }
    measure_queues();
    fix_rates();
  }
  for (const LinkId id : std::exchange(open_links_, {})) {
    if (links_[id].paused_in < round_) links_[id].root = no_link;
  }
  for (const FlowId id : open_) {
    if (flows_[id].is_live) settled_.push_back(id);
  }
  open_.clear();
  ++round_;
  return settled_;
}

void BackPressure::measure_queues() {
  const auto each_flow = [&](const auto& visit) {
    for (const FlowId id : open_) {
      if (flows_[id].is_live) visit(flows_[id]);
    }
  };
  each_flow([&](Flow& flow) {
    flow.is_fixed = false;
    for (Crossing& crossing : flow.crossings) {
      Link& link = links_[crossing.link];
      link.feeds.clear();
      link.room = capacities_[crossing.link].bytes_per_second;
      link.shares = 0;
      link.is_trimmed = false;
      link.pause_level = HUGE_VAL;
      link.paused_by = no_link;
      link.paused_in = 0;
      crossing.claim = cluster_.queues_for(crossing.link) ? flow.in_flight.window : 1;
    }
  });
  each_flow([&](Flow& flow) {
    for (const Turn& turn : flow.turns) {
      Feed& feed = links_[flow.crossings[turn.out].link].feed_from(flow.crossings[turn.in].link);
      feed.at_input += turn.at_input;
      feed.at_port += turn.at_port;
      feed.brings += turn.at_input * flow.in_flight.windows;
    }
  });
  for (const LinkId id : open_links_) measure_port(id);
  queued_.clear();
  each_flow([&](Flow& flow) {
    for (const Turn& turn : flow.turns) {
      Link& port = links_[flow.crossings[turn.out].link];
      if (port.round != round_) continue;
      Feed& feed = port.feed_from(flow.crossings[turn.in].link);
      if (feed.at_input > port.deepest)
        queued_.push_back({&flow.crossings[turn.in].claim, &flow.crossings[turn.out].claim, &feed,
                           port.deepest, flow.in_flight.window,
                           turn.at_input / flow.in_flight.window});
    }
  });
  weigh_claims();
  each_flow([&](Flow& flow) {
    for (Crossing& crossing : flow.crossings)
      links_[crossing.link].shares += crossing.weight * (crossing.share = crossing.claim);
  });
}

// No queue stands behind one input that the port could keep up with, until another brings bytes.
void BackPressure::measure_port(LinkId id) {
  Link& port = links_[id];
  if (port.users.empty()) port.feeds.clear();
  const double threshold = cluster_.lossless->buffer.count / (8.0 + port.feeds.size());
  std::array<double, 2> most{};
  bool is_narrow = port.root != no_link;
  for (Feed& feed : port.feeds) {
    most = {std::max(most[0], feed.brings), std::max(most[1], std::min(most[0], feed.brings))};
    is_narrow = is_narrow || capacities_[feed.input] * feed.at_port >
                                 capacities_[id] * feed.at_input * (1 + rounding_of_rates);
  }
  port.deepest = is_narrow || port.feeds.size() < 2 ? threshold : std::min(threshold, most[1]);
}

// A paused input passes on the mix in which it was filled, so each pass settles one more switch.
void BackPressure::weigh_claims() {
  constexpr int most_switches = 5;
  bool has_moved = true;
  for (int pass = 0; pass < most_switches && std::exchange(has_moved, false); ++pass) {
    for (const QueuedTurn& turn : queued_) turn.feed->claimed = 0;
    for (QueuedTurn& turn : queued_)
      turn.feed->claimed += (turn.seen = *turn.claim_in) * turn.connections;
    for (const QueuedTurn& turn : queued_) {
      const double claim = std::min(turn.window, turn.deepest * turn.seen / turn.feed->claimed);
      has_moved =
          std::abs(std::exchange(*turn.claim_out, claim) - claim) > claim * 1e-6 || has_moved;
    }
  }
}

bool BackPressure::is_full(LinkId id) const {
  return links_[id].round == round_ &&
         links_[id].wanted > capacities_[id].bytes_per_second * (1 + rounding_of_rates);
}

// A link that its flows cannot fill holds none of them to a share.
double BackPressure::allowance(const Crossing& crossing, double claim) const {
  const Link& link = links_[crossing.link];
  const double own =
      is_full(crossing.link)
          ? link.room / std::max(link.shares, crossing.weight * crossing.share) * claim
          : capacities_[crossing.link].bytes_per_second / crossing.weight;
  return std::min(own, link.pause_level * crossing.claim);
}

double BackPressure::best_rate(const Flow& flow, const Crossing* without) const {
  double rate = flow.top_rate;
  for (const Crossing& crossing : flow.crossings) {
    if (&crossing != without) rate = std::min(rate, allowance(crossing, crossing.share));
  }
  return rate;
}

/// What some flows cannot use of their claims goes to the others, or the link would idle while it
/// held those back.
void BackPressure::trim_shares(LinkId id) {
  Link& link = links_[id];
  if (!is_full(id) || std::exchange(link.is_trimmed, true)) return;
  std::vector<std::pair<double, Crossing*>> usable;  // levels
  for (const auto& [user, at] : link.users) {
    Crossing& crossing = flows_[user].crossings[at];
    if (!flows_[user].is_fixed)
      usable.emplace_back(best_rate(flows_[user], &crossing) / crossing.claim, &crossing);
  }
  std::ranges::sort(usable, {}, &std::pair<double, Crossing*>::first);
  double room = link.room;
  double claims = link.shares;
  double level = 0;
  for (const auto& [most, crossing] : usable) {
    const double claim = crossing->weight * crossing->claim;
    level = std::min(most, room / std::max(claims, claim));
    room -= claim * level;
    claims -= claim;
  }
  for (const auto& [most, crossing] : usable) {
    if (most >= level || most <= 0) continue;
    crossing->share = crossing->claim * most / level;
    link.shares -= crossing->weight * (crossing->claim - crossing->share);
  }
}

// Fixing a flow only raises the others' allowances, unless it pauses them.
void BackPressure::fix_rates() {
  for (const FlowId id : open_) {
    if (flows_[id].is_live) slowest_.emplace(best_rate(flows_[id]), id);
  }
  while (!slowest_.empty()) {
    const auto [listed, id] = slowest_.top();
    slowest_.pop();
    Flow& flow = flows_[id];
    if (flow.is_fixed) continue;
    for (const Crossing& crossing : flow.crossings) {
      if (allowance(crossing, crossing.share) <= listed) trim_shares(crossing.link);
    }
    const double rate = best_rate(flow);
    if (rate > listed * (1 + rounding_of_rates)) {
      slowest_.emplace(rate, id);
      continue;
    }
    flow.is_fixed = true;
    if (std::abs(rate - flow.rate) > rate * rounding_of_rates) flow.rate = rate;
    hold_back(id, rate);
    for (const Crossing& crossing : flow.crossings) {
      links_[crossing.link].room -= crossing.weight * rate;
      links_[crossing.link].shares -= crossing.weight * crossing.share;
    }
  }
}

/// Its bytes pile up at each port that passes fewer of them than come.
void BackPressure::hold_back(FlowId id, double rate) {
  const Flow& flow = flows_[id];
  for (std::uint32_t at = 0; at < flow.crossings.size(); ++at) {
    const Crossing& crossing = flow.crossings[at];
    const Link& link = links_[crossing.link];
    const double allowed = allowance(crossing, crossing.claim);
    if (allowed * nearly_full > rate) continue;
    const bool is_paused = link.pause_level * crossing.claim <= rate * (1 + rounding_of_rates);
    if (is_paused && std::ranges::count(flow.crossings, link.root, &Crossing::link) == 0)
      log_.roots[link.root].victims.insert(flow.in_flight.senders.begin(),
                                           flow.in_flight.senders.end());
    if (!link.feeds.empty() && offer_to(flow, at) > allowed * (1 + 1e-6))
      pause_inputs(flow, at, rate, 1);
  }
}

/// The least of its allowances before that crossing.
double BackPressure::offer_to(const Flow& flow, std::uint32_t crossing) const {
  constexpr std::size_t most_followed = 64;
  double offer = HUGE_VAL;
  boost::container::small_vector<std::uint32_t, 8> behind{crossing};
  for (std::size_t next = 0; next < std::min(behind.size(), most_followed); ++next) {
    for (const Turn& turn : std::ranges::equal_range(flow.turns, behind[next], {}, &Turn::out)) {
      const Crossing& in = flow.crossings[turn.in];
      offer = std::min(offer, allowance(in, in.claim));
      behind.push_back(turn.in);
    }
  }
  return offer;
}

// Each switch on the way back holds a threshold's worth of the bytes in flight.
void BackPressure::pause_inputs(const Flow& flow, std::uint32_t crossing, double rate, int depth) {
  const LinkId id = flow.crossings[crossing].link;
  Link& port = links_[id];
  const double threshold = cluster_.lossless->buffer.count / (8.0 + port.feeds.size());
  for (const Turn& turn : std::ranges::equal_range(flow.turns, crossing, {}, &Turn::out)) {
    const Crossing& in = flow.crossings[turn.in];
    Link& input = links_[in.link];
    if (port.feed_from(in.link).at_input <= depth * threshold || input.paused_by != no_link)
      continue;
    input.pause_level = rate / in.claim;
    input.paused_by = id;
    input.paused_in = round_;
    if (std::exchange(input.root, port.paused_by == no_link ? id : port.root) == no_link)
      paused_.push_back(in.link);
    refuse_cycle(in.link);
    for (const auto& [user, at] : input.users) {
      if (flows_[user].round == round_ && !flows_[user].is_fixed)
        slowest_.emplace(best_rate(flows_[user]), user);
    }
    take_up_users(in.link);
    pause_inputs(flow, turn.in, rate, depth + 1);
  }
}

void BackPressure::refuse_cycle(LinkId paused) const {
  std::string way = cluster_.name(cluster_.source(paused));
  for (LinkId link = paused; link != no_link;) {
    way += " -> " + cluster_.name(cluster_.target(link));
    link = links_[link].paused_by;
    if (link == paused)
      throw Unfinished{
          fmt::format("deadlock: the pauses of the lossless fabric form a cycle, {}", way)};
  }
}

void BackPressure::log_pauses() {
  const Duration passed = clock_ - std::exchange(logged_until_, clock_);
  std::erase_if(paused_, [&](LinkId id) { return links_[id].root == no_link; });
  if (paused_.empty()) return;
  log_.paused.resize(links_.size());
  std::set<LinkId> roots;
  for (const LinkId id : paused_) {
    log_.paused[id] += passed;
    if (roots.insert(links_[id].root).second) log_.roots[links_[id].root].time += passed;
  }
}

}  // namespace collsim
