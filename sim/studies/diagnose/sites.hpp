#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "sim/schedule/schedule.hpp"
#include "sim/studies/diagnose/forward_model.hpp"
#include "sim/studies/diagnose/hypothesis.hpp"

namespace collsim {

/// Where a GPU, or its cable, sits. Parts that belong to no GPU all have the default.
struct RailSlot {
  std::int64_t node = -1;
  std::int64_t rail = -1;  // its place in the node
};

/// A part that could be at fault, and the connections that would feel it.
struct Site {
  FaultHypothesis hypothesis;
  std::vector<std::pair<Participant, Participant>> connections;  // from and to
  RailSlot slot;
};

/// Sites of one kind and tier, where one severity has much the same effect.
using Family = std::vector<Site>;

/// Every rank, and every cable that carries traffic. Under adaptive routing one cable stands for
/// those that are its equals.
std::vector<Family> families_of(const Scenario& scenario, const Schedule& schedule);

/// The cables that routing treats as the equals of a link's, such as a leaf's other uplinks.
std::vector<LinkId> equals_of(const Cluster& cluster, LinkId link);

/// A family's sites by position, the most promising first, given what is left to explain.
std::vector<std::size_t> by_promise(const Family& family, const Profile& residual);
/// Only those that share a rank with `site`.
std::vector<std::size_t> neighbours_by_promise(const Family& family, const Site& site,
                                               const Profile& residual);
/// Those of `order` that have the same node, or the same rail, as `site`.
std::vector<std::size_t> sharing(std::int64_t RailSlot::* coordinate, const Family& family,
                                 const Site& site, std::vector<std::size_t> order);
/// First those around which `profile` looks most as it does around `site`.
std::vector<std::size_t> by_likeness(const Family& family, const Site& site,
                                     const Profile& profile);

}  // namespace collsim
