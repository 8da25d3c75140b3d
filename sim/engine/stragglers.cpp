#include "sim/engine/stragglers.hpp"

#include <algorithm>
#include <utility>

namespace collsim {
namespace {

/// Pauses that follow each other this often without a gap never end.
constexpr int most_pauses_in_a_row = 100'000;

/// Whole periods that can be skipped, so that another pause of the fault still follows them.
std::int64_t periods_between(const RankFault& fault, Duration from, Duration to) {
  const Duration end = std::min(to, extended(fault.window.start, fault.window.duration));
  return std::max<std::int64_t>((end - from) / fault.pauses.every - 1, 0);
}

}  // namespace

Stragglers::Stragglers(std::span<const RankFault> faults, VertexId gpus, Draws draws)
    : draws_{draws}, faults_{drawn_for_trial(faults, draws)} {
  if (faults_.empty()) return;
  outlooks_.resize(gpus);
  by_gpu_ = Jagged<std::uint32_t>::filed(gpus, [&](const auto& file) {
    for (std::uint32_t index = 0; index < faults_.size(); ++index) {
      for (const VertexId gpu : faults_[index].gpus) file(gpu, index);
    }
  });
  any_pause_ = std::ranges::any_of(
      faults_, [](const RankFault& fault) { return !fault.pauses.length.is_zero(); });
}

Duration Stragglers::join(VertexId gpu, Duration ready, std::int64_t iteration) const {
  Duration start = ready;
  for (const std::uint32_t index : faults_of(gpu)) {
    const RankFault& fault = faults_[index];
    if (!fault.window.holds_at(ready)) continue;
    if (fault.never_joins) return never;
    const double luck = unit_interval(draws_.of(Drawn::delay, fault.number, gpu, iteration));
    start = extended(start, fault.delay.quantile(luck));
  }
  return awake(gpu, start);
}

// A pause lasts at most its period, so it reaches no further than into the next.
Stragglers::Pause Stragglers::pause_in(const RankFault& fault, VertexId gpu,
                                       std::int64_t period) const {
  const auto& [length, every, at_random] = fault.pauses;
  const auto luck = [&](int what) {
    return unit_interval(draws_.of(Drawn::pause, fault.number, gpu, period, what));
  };
  if (every == never && period > 0) return {};
  Duration into = every == never ? Duration{} : std::min(every * period, too_long);
  if (at_random) into = extended(into, on_clock(Seconds{every} * luck(0)));
  if (into >= fault.window.duration) return {};
  const Duration start = extended(fault.window.start, into);
  return {start, extended(start, std::min(length.quantile(luck(1)), every))};
}

void Stragglers::find_pause(VertexId gpu, Duration time) const {
  Pause first;
  for (const std::uint32_t index : faults_of(gpu)) {
    const RankFault& fault = faults_[index];
    if (fault.pauses.length.is_zero()) continue;
    const std::int64_t now = std::max(time - fault.window.start, Duration{}) / fault.pauses.every;
    for (std::int64_t period = std::max<std::int64_t>(now - 1, 0); period <= now + 1; ++period) {
      const Pause pause = pause_in(fault, gpu, period);
      if (pause.end > time && pause.start < first.start) first = pause;
    }
  }
  outlooks_[gpu].pause_from = time;
  outlooks_[gpu].pause = first;
}

Duration Stragglers::end_of_pauses(VertexId gpu, Duration time) const {
  for (int in_a_row = 0; in_a_row < most_pauses_in_a_row; ++in_a_row) {
    const Pause pause = next_pause(gpu, time);
    if (pause.start > time) return time;
    time = pause.end;
  }
  return too_long;
}

void Stragglers::find_slowdown(VertexId gpu, Duration time) const {
  Outlook& outlook = outlooks_[gpu];
  outlook.slow_from = time;
  outlook.slow_until = never;
  outlook.slowdown = 1;
  for (const std::uint32_t index : faults_of(gpu)) {
    const RankFault& fault = faults_[index];
    if (fault.window.holds_at(time)) outlook.slowdown *= fault.slowdown;
    outlook.slow_until = std::min(outlook.slow_until, fault.window.edge_after(time));
  }
}

const RankFault* Stragglers::rhythm_of(VertexId gpu) const {
  const RankFault* only = nullptr;
  for (const std::uint32_t index : faults_of(gpu)) {
    const Pauses& pauses = faults_[index].pauses;
    if (pauses.length.is_zero()) continue;
    if (only != nullptr || pauses.length.varies() || pauses.at_random) return nullptr;
    only = &faults_[index];
  }
  return only != nullptr && only->pauses.length.quantile(0.5) < only->pauses.every ? only : nullptr;
}

double Stragglers::irregular_pauses(VertexId gpu, Seconds span) const {
  double pauses = 0;
  if (rhythm_of(gpu) != nullptr) return pauses;
  for (const std::uint32_t index : faults_of(gpu)) {
    const RankFault& fault = faults_[index];
    if (!fault.pauses.length.is_zero())
      pauses += std::min(span, Seconds{fault.window.duration}) / fault.pauses.every;
  }
  return pauses;
}

Duration Stragglers::finish_among_pauses(VertexId gpu, Duration start, Duration work) const {
  Duration time = awake(gpu, start);
  while (time < too_long) {
    const Duration stop = next_stop(gpu, time);
    if (stop - time >= work) break;
    work -= stop - time;
    Duration resumed = stop;
    if (const RankFault* fault = rhythm_of(gpu)) {
      const Duration working = fault->pauses.every - fault->pauses.length.quantile(0.5);
      const std::int64_t periods =
          std::min((work - Duration{1}) / working, periods_between(*fault, stop, too_long));
      work -= working * periods;
      resumed += fault->pauses.every * periods;
    }
    time = awake(gpu, resumed);
  }
  return extended(time, work);
}

Duration Stragglers::paused(VertexId gpu, Duration from, Duration to) const {
  Duration total{};
  while (any_pause_ && (from = std::max(from, next_stop(gpu, from))) < to) {
    if (const RankFault* fault = rhythm_of(gpu)) {
      const std::int64_t periods = periods_between(*fault, from, to);
      total += fault->pauses.length.quantile(0.5) * periods;
      from += fault->pauses.every * periods;
    }
    const Duration end = std::min(awake(gpu, from), to);
    total += end - std::exchange(from, end);
  }
  return total;
}

std::uint64_t Stragglers::signature(VertexId gpu) const {
  std::uint64_t hash = 0;
  for (const std::uint32_t index : faults_of(gpu)) {
    hash = hash_of(hash, index, faults_[index].draws_times() ? gpu : 0);
  }
  return hash;
}

}  // namespace collsim
