#include "topologies/routing/router.hpp"

#include <algorithm>
#include <utility>

#include "topologies/hash.hpp"

namespace collsim {
namespace {

/// Keeps the remembered DAGs to some hundred megabytes.
constexpr std::size_t most_remembered_steps = 2'000'000;

/// Adds up the loads from `first` on that lie on one link. `place_of` holds zeros, and does again.
void merge_loads(std::vector<Load>& loads, std::size_t first, std::span<std::uint32_t> place_of) {
  std::size_t end = first;
  for (const Load load : std::span{loads}.subspan(first)) {
    if (place_of[load.link] == 0) {
      loads[end] = {load.link, 0};
      place_of[load.link] = ++end;
    }
    loads[place_of[load.link] - 1].fraction += load.fraction;
  }
  loads.resize(end);
  for (const Load& load : loads) place_of[load.link] = 0;
}

}  // namespace

Router::Router(const ReducedTopology& topology, DamageMap damage)
    : topology_{topology}, finder_{topology, std::move(damage)} {
  access_.reserve(topology.cluster().gpus());
  for (VertexId gpu = 0; gpu < topology.cluster().gpus(); ++gpu) {
    access_.push_back({find_access(gpu, Reach::nvlink), find_access(gpu, Reach::network)});
  }
}

Router::Access Router::find_access(VertexId gpu, Reach reach) const {
  const Cluster& cluster = topology_.cluster();
  Access only{.gateway = gpu};
  for (const LinkId link : topology_.ports(gpu)) {
    if (!finder_.admits(link, reach) && !finder_.admits(reverse(link), reach)) continue;
    const bool both_ways = finder_.admits(link, reach) && finder_.admits(reverse(link), reach);
    if (only.link || !both_ways || cluster.is_gpu(cluster.target(link))) return {.gateway = gpu};
    only = {link, cluster.target(link), cluster.cable_of(link).spec.bandwidth};
  }
  return only;
}

Router::Access Router::access(VertexId vertex, Reach reach) const {
  if (reach == Reach::anything || vertex >= access_.size()) return {.gateway = vertex};
  return access_[vertex][reach == Reach::nvlink ? 0 : 1];
}

const ShortestPathDag& Router::dag(VertexId from, VertexId to, Reach reach) {
  const std::uint64_t key = (std::uint64_t{from} << 31U | to) << 2U | static_cast<unsigned>(reach);
  if (latest_ != nullptr && latest_->first == key) return latest_->second;
  if (const auto known = dags_.find(key); known != dags_.end()) {
    latest_ = &*known;
    return known->second;
  }
  if (remembered_steps_ > most_remembered_steps) {
    dags_.clear();
    remembered_steps_ = 0;
  }
  ShortestPathDag found = finder_.find(topology_.group_of(from), topology_.group_of(to), reach);
  remembered_steps_ += found.steps.items().size() + 2;
  latest_ = &*dags_.emplace(key, std::move(found)).first;
  return latest_->second;
}

Reach Router::reach_between(VertexId from, VertexId to) {
  const Cluster& cluster = topology_.cluster();
  const bool on_nvlink = cluster.is_gpu(from) && cluster.is_gpu(to)
                             ? cluster.node(from).domain == cluster.node(to).domain
                             : cluster.vertices[std::max(from, to)].role == Role::nvswitch;
  const Reach direct = on_nvlink ? Reach::nvlink : Reach::network;
  const VertexId entry = access(from, direct).gateway;
  const VertexId exit = access(to, direct).gateway;
  return entry == exit || dag(entry, exit, direct).exists ? direct : Reach::anything;
}

bool Router::extend(Route& route, const RouteRequest& request, Reach reach) {
  const Access entry = access(request.from, reach);
  const Access exit = access(request.to, reach);
  const auto cross = [&](LinkId link) {
    route.loads.push_back({.link = link});
    route.path.push_back(link);
  };
  const ShortestPathDag* ways =
      entry.gateway == exit.gateway ? nullptr : &dag(entry.gateway, exit.gateway, reach);
  if (ways != nullptr && !ways->exists) return false;

  if (entry.link) cross(*entry.link);
  if (ways != nullptr && topology_.cluster().routing != Routing::ecmp) {
    route.loads.insert(route.loads.end(), ways->spread.begin(), ways->spread.end());
    route.path.insert(route.path.end(), ways->slowest.begin(), ways->slowest.end());
  } else if (ways != nullptr) {
    const Bandwidth width = std::min({entry.bandwidth, ways->width, exit.bandwidth});
    const std::size_t first = route.loads.size();
    for (std::uint32_t path = 0; path < request.paths; ++path)
      hash_through(route, *ways, entry.gateway, width, request, path);
    if (request.paths > 1) {
      place_of_.resize(topology_.cluster().links());
      merge_loads(route.loads, first, place_of_);
    }
  }
  if (exit.link) cross(reverse(*exit.link));
  return true;
}

// Each switch hashes the connection onto one of its ports that keep the route at its widest.
void Router::hash_through(Route& route, const ShortestPathDag& ways, VertexId from, Bandwidth width,
                          const RouteRequest& request, std::uint32_t path) const {
  const Cluster& cluster = topology_.cluster();
  VertexId at = from;
  for (auto steps = ways.steps[0]; !steps.empty();) {
    const auto usable = [&](const ShortestPathDag::Step& step) {
      return step.width >= width ? step.bundle->ports : 0;
    };
    std::uint32_t choices = 0;
    for (const ShortestPathDag::Step& step : steps) choices += usable(step);

    const bool at_nics = at == request.from || cluster.vertices[at].role == Role::shared_nic ||
                         steps[0].bundle->to == request.to;
    const std::uint64_t hash = hash_of(request.hash + (at_nics ? 0 : path), at);
    std::uint32_t choice = pick(hash, choices);
    if (at_nics) choice = (choice + path) % choices;

    auto step = steps.begin();
    for (; choice >= usable(*step); ++step) choice -= usable(*step);
    const LinkId link = topology_.ports(at)[step->bundle->first_port + choice];
    route.loads.push_back({link, 1.0 / request.paths});
    if (path == 0) route.path.push_back(link);
    at = cluster.target(link);
    steps = ways.steps[step->next];
  }
}

}  // namespace collsim
