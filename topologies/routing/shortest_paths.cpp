#include "topologies/routing/shortest_paths.hpp"

#include <algorithm>
#include <utility>

namespace collsim {

ShortestPathFinder::ShortestPathFinder(const ReducedTopology& topology, DamageMap damage)
    : topology_{topology}, damage_{std::move(damage)}, visited_(topology.groups()) {}

ShortestPathDag ShortestPathFinder::find(GroupId from, GroupId to, Reach reach) {
  ++search_;
  ShortestPathDag dag{.exists = measure_distances(from, to, reach)};
  if (!dag.exists) return dag;
  lay_steps(dag, from, to, reach);
  if (topology_.cluster().routing != Routing::ecmp) {
    spread_load(dag);
    trace_slowest(dag);
  } else {
    measure_widths(dag);
  }
  return dag;
}

Damage ShortestPathFinder::damage(LinkId link) const {
  const auto found = damage_.find(link);
  return found == damage_.end() ? Damage{} : found->second;
}

bool ShortestPathFinder::admits(LinkId link, Reach reach) const {
  const bool nvlink = topology_.cluster().cable_of(link).medium == Medium::nvlink;
  return (reach == Reach::anything || nvlink == (reach == Reach::nvlink)) && damage(link).share > 0;
}

Bandwidth ShortestPathFinder::bandwidth_now(LinkId link) const {
  return topology_.cluster().cable_of(link).spec.bandwidth * damage(link).share;
}

// Damaged links join groups of one, whose bundles add up to the trunk.
Bandwidth ShortestPathFinder::trunk_now(GroupId from, const Bundle& bundle) const {
  if (topology_.members(from) > 1 || topology_.members(bundle.to) > 1) return bundle.trunk;
  Bandwidth trunk;
  for (const Bundle& part : topology_.bundles(from, bundle.to)) {
    trunk = trunk + bandwidth_now(part.link) * part.ports;
  }
  return trunk;
}

/// Visits the bundles that lead to a group through which a route may pass.
template <class Visit>
void ShortestPathFinder::each_way_on(GroupId group, Reach reach, const Visit& visit) const {
  for (const Bundle& bundle : topology_.bundles(group)) {
    if (reach != Reach::anything && topology_.cluster().is_gpu(bundle.to)) return;
    visit(bundle);
  }
}

// Breadth first from the end, stopping beside the start: the last level is by far the largest.
bool ShortestPathFinder::measure_distances(GroupId from, GroupId to, Reach reach) {
  const auto reach_at = [&](GroupId group, std::uint32_t distance) {
    visited_[group].search = search_;
    visited_[group].distance = distance;
    frontier_.push_back(group);
  };
  const auto note_neighbour = [&](const Bundle& bundle) {
    if (admits(bundle.link, reach)) visited_[bundle.to].beside_start = search_;
  };
  frontier_.clear();
  reach_at(to, 0);
  if (from == to) return true;
  each_way_on(from, reach, note_neighbour);
  std::ranges::for_each(topology_.bundles(from, to), note_neighbour);

  for (std::size_t level = 0; level < frontier_.size();) {
    const std::size_t level_end = frontier_.size();
    const std::uint32_t distance = visited_[frontier_[level]].distance + 1;
    for (std::size_t index = level; index < level_end; ++index) {
      if (visited_[frontier_[index]].beside_start != search_) continue;
      reach_at(from, distance);
      return true;
    }
    for (; level < level_end; ++level) {
      each_way_on(frontier_[level], reach, [&](const Bundle& bundle) {
        if (visited_[bundle.to].search != search_ && admits(reverse(bundle.link), reach)) {
          reach_at(bundle.to, distance);
        }
      });
    }
  }
  return false;
}

void ShortestPathFinder::lay_steps(ShortestPathDag& dag, GroupId from, GroupId to, Reach reach) {
  stops_.assign(1, {from, visited_[from].distance});
  for (std::size_t index = 0; index < stops_.size(); ++index) {
    const Stop stop = stops_[index];
    const auto step_if_nearer = [&](const Bundle& bundle) {
      Visited& mark = visited_[bundle.to];
      if (mark.search != search_ || mark.distance + 1 != stop.distance) return;
      if (!admits(bundle.link, reach)) return;
      if (std::exchange(mark.listed, search_) != search_) {
        mark.stop = static_cast<std::uint32_t>(stops_.size());
        stops_.push_back({bundle.to, mark.distance});
      }
      dag.steps.push({.bundle = &bundle, .next = mark.stop});
    };
    if (stop.distance > 1) each_way_on(stop.group, reach, step_if_nearer);
    if (stop.distance == 1)
      std::ranges::for_each(topology_.bundles(stop.group, to), step_if_nearer);
    dag.steps.end_row();
  }
}

void ShortestPathFinder::measure_widths(ShortestPathDag& dag) const {
  std::vector<Bandwidth> ahead(stops_.size());
  ahead.back() = unlimited;
  for (std::size_t stop = stops_.size() - 1; stop-- > 0;) {
    for (ShortestPathDag::Step& step : dag.steps[stop]) {
      const Bandwidth own = topology_.cluster().cable_of(step.bundle->link).spec.bandwidth;
      step.width = std::min(own, ahead[step.next]);
      ahead[stop] = std::max(ahead[stop], step.width);
    }
  }
  dag.width = ahead.front();
}

// At each stop a neighbour's share is in proportion to min(the trunk to it, the widest way on).
// Spraying gives each port the same.
void ShortestPathFinder::spread_load(ShortestPathDag& dag) const {
  const std::size_t last = stops_.size() - 1;
  std::vector<Bandwidth> ahead(stops_.size());
  ahead[last] = unlimited;
  for (std::size_t stop = last; stop-- > 1;) {
    const auto [group, distance] = stops_[stop];
    for (const ShortestPathDag::Step& step : dag.steps[stop]) {
      ahead[stop] =
          std::max(ahead[stop], std::min(trunk_now(group, *step.bundle), ahead[step.next]));
    }
    // What lies past a switch that all routes share says nothing about which to take.
    const bool alone =
        stops_[stop - 1].distance != distance && stops_[stop + 1].distance != distance;
    if (alone && topology_.members(group) == 1) ahead[stop] = unlimited;
  }

  std::vector<double> passing(stops_.size());
  passing[0] = 1;
  for (std::size_t stop = 0; stop < last; ++stop) {
    const GroupId group = stops_[stop].group;
    const auto weight = [&](const ShortestPathDag::Step& step) {
      if (topology_.cluster().routing == Routing::spray) return Bandwidth{1.0 * step.bundle->ports};
      const double usable = std::min(1.0, ahead[step.next] / trunk_now(group, *step.bundle));
      return bandwidth_now(step.bundle->link) * step.bundle->ports * usable;
    };
    Bandwidth total;
    for (const ShortestPathDag::Step& step : dag.steps[stop]) total = total + weight(step);
    for (const ShortestPathDag::Step& step : dag.steps[stop]) {
      const double part = passing[stop] * (weight(step) / total);
      passing[step.next] += part;
      const double links = 1.0 * step.bundle->ports * topology_.members(group);
      dag.spread.push_back({step.bundle->link, part / links});
    }
  }
}

void ShortestPathFinder::trace_slowest(ShortestPathDag& dag) const {
  std::vector<Duration> ahead(stops_.size());
  const auto delay_by = [&](const ShortestPathDag::Step& step) {
    const LinkSpec& spec = topology_.cluster().cable_of(step.bundle->link).spec;
    const Duration own = extended(spec.latency + spec.jitter.mean, damage(step.bundle->link).delay);
    return extended(ahead[step.next], own);
  };
  const auto slowest_from = [&](std::size_t stop) {
    return *std::ranges::max_element(dag.steps[stop], {}, delay_by);
  };
  const std::size_t last = stops_.size() - 1;
  for (std::size_t stop = last; stop-- > 0;) ahead[stop] = delay_by(slowest_from(stop));
  for (std::size_t stop = 0; stop != last;) {
    const ShortestPathDag::Step step = slowest_from(stop);
    dag.slowest.push_back(step.bundle->link);
    stop = step.next;
  }
}

}  // namespace collsim
