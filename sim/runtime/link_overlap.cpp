#include "sim/runtime/link_overlap.hpp"

#include <algorithm>
#include <utility>

namespace collsim {
namespace {

/// Shares that add up to this overfill a link by more than rounding.
constexpr double overfull = 1 + 1e-6;

}  // namespace

void LinkOverlap::Link::catch_up(Duration now) {
  const Seconds passed = now - std::exchange(since, now);
  busy += passed * mean;
  if (peak > overfull)
    bursts += passed * std::min(1.0, peak - 1) * std::clamp(peak - mean, 0.0, 1.0);
}

void LinkOverlap::occupy(LinkId link, double share) {
  links_[link].peak += share;
  links_[link].mean += share;
}

Seconds LinkOverlap::begin(std::span<LinkShare> shares, PlanId plan, Duration began, Duration now,
                           Duration lasts) {
  Seconds error{};
  for (LinkShare& share : shares) {
    Link& link = links_[share.link];
    link.catch_up(now);
    const Seconds own = Seconds{lasts} * share.mean;
    // Calls of one plan that follow each other are compared connection by connection.
    if (link.last_plan != plan && link.last_peak + share.peak > overfull) {
      error = std::max(error, std::min({Seconds{link.last_left - began}, link.last_busy, own}));
    }
    if (link.peak + share.peak > overfull) {
      error = std::max(error, std::min(Seconds{now - began} * std::min(1.0, link.mean), own));
    }
    link.peak += share.peak;
    link.mean += share.mean;
    share.bursts = link.bursts;
    share.busy = link.busy;
  }
  return error;
}

Seconds LinkOverlap::end(std::span<const LinkShare> shares, PlanId plan, Duration since,
                         Duration left, Duration now) {
  Seconds error{};
  for (const LinkShare& share : shares) {
    Link& link = links_[share.link];
    link.catch_up(now);
    const Seconds own = Seconds{now - since} * share.mean;
    error = std::max(error, std::min(link.bursts - share.bursts,
                                     link.busy - share.busy - own / std::max(1.0, share.copies)));
    link.peak -= share.peak;
    link.mean -= share.mean;
    link.last_plan = plan;
    link.last_peak = static_cast<float>(share.peak);
    link.last_left = left;
    link.last_busy = own;
  }
  return error;
}

}  // namespace collsim
