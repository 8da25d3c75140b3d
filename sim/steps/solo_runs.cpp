#include "sim/steps/solo_runs.hpp"

#include <algorithm>

namespace collsim {
namespace {

/// Random delays make patterns that never come again.
constexpr std::size_t most_patterns = 64;

}  // namespace

SoloRuns::Laid& SoloRuns::laid_now(std::uint32_t plan) {
  auto& known = by_plan_[plan];
  const std::uint64_t state = setting_.network.state();
  const auto found = std::ranges::find(known, state, &Laid::state);
  return found != known.end() ? *found : known.emplace_back(Laid{state});
}

// A member that comes before all whom it talks to might as well have come with the first of them.
void SoloRuns::find_offsets(const Meeting& meeting, const Schedule& schedule) {
  offsets_.clear();
  const auto came_last = [&](Duration join) { return join == meeting.last_join; };
  if (std::ranges::all_of(meeting.joins, came_last)) return;
  offsets_.assign(schedule.ranks, meeting.last_join);
  const auto join_of = [&](Participant who) {
    return who < schedule.ranks ? meeting.joins[who] : Duration{};
  };
  for (const Connection& connection : schedule.connections) {
    const Duration start = std::max(join_of(connection.from), join_of(connection.to));
    for (const Participant end : {connection.from, connection.to}) {
      if (end < schedule.ranks) offsets_[end] = std::min(offsets_[end], start);
    }
  }
  const Duration first = std::ranges::min(offsets_);
  for (Duration& offset : offsets_) offset -= first;
  if (first == meeting.last_join) offsets_.clear();
}

std::shared_ptr<const SoloRun> SoloRuns::of(const Meeting& meeting) {
  const Schedule& schedule = setting_.plans.all()[meeting.plan].schedule;
  Laid& laid = laid_now(meeting.plan);
  find_offsets(meeting, schedule);
  std::uint64_t pattern = 0;
  for (const Duration offset : offsets_) pattern = hash_of(pattern, offset.count());
  if (laid.staggered.size() > most_patterns) laid.staggered.clear();
  auto& remembered = offsets_.empty() ? laid.together : laid.staggered[pattern];
  if (remembered) return remembered;

  if (!laid.fast_path) {
    laid.fast_path = std::make_unique<FastPath>(setting_.network, schedule, setting_.draws,
                                                setting_.meter.part(0));
  }
  auto solo = simulate(*laid.fast_path, meeting);
  if (laid.fast_path->routed().noise.items().empty()) remembered = solo;
  if (++laid.simulations == 1) laid.fast_path.reset();
  return solo;
}

std::shared_ptr<const SoloRun> SoloRuns::simulate(FastPath& fast_path,
                                                  const Meeting& meeting) const {
  const Schedule& schedule = *fast_path.routed().schedule;
  std::vector<Duration> joins = offsets_;
  joins.resize(schedule.ranks);
  const Duration last_join = std::ranges::max(joins);
  for (Duration& join : joins) join = extended(join, schedule.launch.startup);
  auto ends = fast_path.finishes(joins, meeting.series);
  if (!ends) return nullptr;

  SoloRun solo{.ends = std::move(*ends)};
  for (Duration& end : solo.ends) end -= last_join;
  solo.lasts = std::ranges::max(solo.ends);
  for (const Connection& connection : schedule.connections) {
    solo.bytes = std::max<double>(solo.bytes, schedule.total_size(connection).count);
  }
  if (solo.bytes == 0) return std::make_shared<const SoloRun>(std::move(solo));
  solo.rate = {solo.bytes / Seconds{std::max(solo.lasts, Duration{1})}.count()};
  for (const UsedLink& link : fast_path.routed().links) {
    if (link.bytes == 0) continue;
    solo.loads.push_back({link.id, link.bytes / solo.bytes});
    // Some of the bytes went before the last member joined.
    solo.rate = std::min(solo.rate, link.capacity / solo.loads.back().fraction);
  }
  return std::make_shared<const SoloRun>(std::move(solo));
}

}  // namespace collsim
