#include "sim/fast_path/recurrence.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "sim/fast_path/round.hpp"

namespace collsim {
namespace {

/// A history of a megabyte, with the other arrays, no longer fits a core's own caches.
constexpr std::size_t cells_in_cache = 1U << 17U;
constexpr std::int64_t watched_rounds = 48;
constexpr std::int64_t tiled_for_each_watched = 12;

bool tail_shows_in_sums(const RoutedSchedule& routed, ConnectionId id) {
  Duration longest = routed.connections[id].latency;
  for (const Noise& noise : routed.noise[id]) {
    longest = extended(longest, noise.sampler->longest_in_table());
  }
  return routed.noise[id].empty() || longest < -Sampler::in_the_tail;
}

}  // namespace

std::optional<Recurrence> Recurrence::of(const RoutedSchedule& routed) {
  if (routed.shares_links()) return std::nullopt;
  for (ConnectionId id = 0; id < routed.size(); ++id) {
    if (!tail_shows_in_sums(routed, id)) return std::nullopt;
  }
  auto bands = bands_of(routed);
  if (!bands) return std::nullopt;
  return Recurrence{routed, std::move(*bands)};
}

Recurrence::Recurrence(const RoutedSchedule& routed, Bands bands)
    : routed_{&routed},
      bands_{std::move(bands)},
      on_wire_(routed.size()),
      next_resize_(routed.size()),
      began_(routed.size()),
      left_(routed.size()),
      arrived_(routed.size()) {
  latency_.reserve(routed.size());
  for (const ConnectionId id : bands_.connection_at)
    latency_.push_back(routed.connections[id].latency);
}

std::vector<ConnectionTimes> Recurrence::run(std::span<const ConnectionStart> starts,
                                             const RunInputs& inputs) {
  inputs_ = inputs;
  pausing_.clear();
  if (inputs.pauses != nullptr) {
    for (const ConnectionId id : bands_.connection_at) pausing_.push_back(starts[id].pausing);
    next_stop_.assign(pausing_.size(), Duration{});
  }
  overdue_ = false;
  active_.clear();
  messages_ = {inputs.meter, routed_->messages()};
  bands_.history.clear();
  auto waiting = bands_.by_lag.begin();
  for (std::int64_t round = 0; waiting != bands_.by_lag.end() || !active_.empty();) {
    for (; waiting != bands_.by_lag.end() && waiting->lag == round; ++waiting) {
      open(*waiting, starts);
    }
    // Until `end`, the same connections send the same sizes.
    std::int64_t end =
        waiting == bands_.by_lag.end() ? std::numeric_limits<std::int64_t>::max() : waiting->lag;
    for (ActiveBand& active : active_) {
      if (active.band->lag + active.next_resize == round) resize(active, active.next_resize);
      end = std::min(end, active.band->lag + active.next_resize);
    }
    run_stretch(round, end);
    if (overdue_) return {routed_->size(), ConnectionTimes{too_long, too_long, too_long}};
    round = end;
    std::erase_if(active_, [&](const ActiveBand& active) {
      return active.band->lag + active.band->messages == round;
    });
  }
  messages_.tell();
  std::vector<ConnectionTimes> times_by_connection;
  times_by_connection.reserve(routed_->size());
  for (const std::uint32_t at : bands_.place_of) {
    times_by_connection.push_back({began_[at], left_[at], arrived_[at]});
  }
  return times_by_connection;
}

void Recurrence::open(const Band& band, std::span<const ConnectionStart> starts) {
  for (std::uint32_t at = band.first; at < band.first + band.size; ++at) {
    const ConnectionId id = bands_.connection_at[at];
    left_[at] = starts[id].time;
    arrived_[at] = {};
    next_resize_[at] = 0;
    for (const Wait& wait : routed_->waits[id]) {
      if (!is_gate(*routed_, wait)) continue;
      const auto& finals = wait.until == Until::left ? left_ : arrived_;
      left_[at] = std::max(left_[at], finals[bands_.place_of[wait.on]]);
    }
  }
  active_.push_back({&band});
}

void Recurrence::resize(ActiveBand& active, std::int64_t message) {
  const Band& band = *active.band;
  auto soonest = static_cast<std::int32_t>(band.messages);
  for (std::uint32_t at = band.first; at < band.first + band.size; ++at) {
    if (next_resize_[at] == message) {
      const RoutedConnection& connection = routed_->connections[bands_.connection_at[at]];
      const ChunkLayout& chunk_layout = routed_->chunk_layout(bands_.connection_at[at]);
      const Bytes size = routed_->schedule->element_size *
                         chunk_layout.wire_elements(connection.sequence, message);
      on_wire_[at] = size / connection.top_rate;
      next_resize_[at] =
          static_cast<std::int32_t>(chunk_layout.next_resize(connection.sequence, message));
    }
    soonest = std::min(soonest, next_resize_[at]);
  }
  active.next_resize = soonest;
}

void Recurrence::run_stretch(std::int64_t round, std::int64_t end) {
  const std::int64_t depth = bands_.history.depth();
  const bool may_repeat =
      routed_->noise.items().empty() && pausing_.empty() && end - round > 16 * depth;
  if (may_repeat) {
    // Waits on connections that have just begun or ended read them for this long.
    for (const std::int64_t settled = round + depth; round < settled; ++round) run_round(round);
  }
  std::optional<Tiling> tiling;
  if (bands_.history.cells().size() > cells_in_cache && end - round > 2 * watched_rounds) {
    std::vector<const Band*> bands;
    for (const ActiveBand& active : active_) bands.push_back(active.band);
    tiling.emplace(bands_, bands);
  }
  // A period shows only while all rows are in the same round.
  for (std::int64_t watched = watched_rounds; round < end && !overdue_; watched += watched / 8) {
    if (may_repeat) round = seek_period(round, tiling ? std::min(end, round + watched) : end, end);
    const std::int64_t rounds = std::min(end - round, tiled_for_each_watched * watched);
    if (tiling) run_tiled(*tiling, round, rounds);
    for (std::int64_t ahead = 0; !tiling && ahead < rounds && !overdue_; ++ahead)
      run_round(round + ahead);
    round += rounds;
  }
}

/// Runs rounds up to `until`, or skips to within a period of `end`. Returns the next round.
std::int64_t Recurrence::seek_period(std::int64_t round, std::int64_t until, std::int64_t end) {
  PeriodFinder finder{bands_.history, active_places()};
  while (round < until && !overdue_) {
    run_round(round++);
    const std::optional<std::int64_t> period = finder.observe();
    if (!period || !skip(finder, (end - round) / *period)) continue;
    messages_.count((end - round) / *period * *period * std::ssize(finder.connections()));
    return end - (end - round) % *period;
  }
  return round;
}

void Recurrence::run_tiled(const Tiling& tiling, std::int64_t round, std::int64_t rounds) {
  tiling.run(rounds, [&](const Tiling::Row& row, std::int64_t ahead) {
    advance(*row.band, row.column, round + ahead - row.band->lag, bands_.history.origin(ahead + 1));
  });
  bands_.history.move_on(rounds);
  count_rounds(rounds);
}

void Recurrence::run_round(std::int64_t round) {
  bands_.history.move_on(1);
  const std::uint32_t origin = bands_.history.origin();
  for (const ActiveBand& active : active_) {
    for (std::uint32_t column = 0; column < active.band->size; column += longest_row)
      advance(*active.band, column, round - active.band->lag, origin);
  }
  count_rounds(1);
}

void Recurrence::count_rounds(std::int64_t rounds) {
  for (const ActiveBand& active : active_) {
    overdue_ = overdue_ || left_[active.band->first] > inputs_.deadline;
    work_ += active.band->size * rounds;
    messages_.count(active.band->size * rounds);
  }
}

void Recurrence::sit_out_pauses(std::uint32_t first, std::size_t count) {
  for (std::size_t at = first; at < first + count; ++at) {
    if (left_[at] < next_stop_[at]) continue;
    left_[at] = inputs_.pauses->awake(pausing_[at], left_[at]);
    next_stop_[at] = inputs_.pauses->next_stop(pausing_[at], left_[at]);
  }
}

// A wait for a message before the first reads zero, and one past the last reads an older message,
// which has been waited for already. So neither needs a test.
void Recurrence::advance(const Band& band, std::uint32_t column, std::int64_t message,
                         std::uint32_t origin) {
  History& history = bands_.history;
  const std::uint32_t first = band.first + column;
  const std::size_t connections = std::min<std::size_t>(longest_row, band.size - column);
  const std::span ready{&left_[first], connections};
  for (std::size_t row = 0; row < band.waits; ++row) {
    await_cells(ready, &bands_.taps[band.first_tap + row * band.size + column], origin,
                history.cells());
  }
  if (!pausing_.empty()) sit_out_pauses(first, connections);
  if (message == 0) std::ranges::copy(ready, &began_[first]);

  std::array<Duration, longest_row> jittered;
  const auto noises = routed_->noise[bands_.connection_at[first]];
  if (!noises.empty()) std::copy_n(&latency_[first], connections, jittered.begin());
  const std::int64_t draw = draw_number(inputs_.series, message);
  bool any_in_the_tail = false;
  for (std::size_t row = 0; row < noises.size(); ++row) {
    any_in_the_tail = add_jitter({jittered.data(), connections},
                                 &bands_.keys[band.first_key + row * band.size + column], draw,
                                 *noises[row].sampler);
  }
  for (std::size_t at = 0; any_in_the_tail && at < connections; ++at) {
    if (jittered[at] >= Duration{}) continue;
    jittered[at] =
        flight_time(latency_[first + at], routed_->noise[bands_.connection_at[first + at]], draw);
  }

  send_messages(connections, {.on_wire = &on_wire_[first],
                              .flights = noises.empty() ? &latency_[first] : jittered.data(),
                              .left = &left_[first],
                              .arrived = &arrived_[first],
                              .record_left = history.cell(origin, first, Until::left),
                              .record_arrived = history.cell(origin, first, Until::arrived)});
}

std::vector<std::uint32_t> Recurrence::active_places() const {
  std::vector<std::uint32_t> places;
  for (const ActiveBand& active : active_) {
    for (std::uint32_t column = 0; column < active.band->size; ++column) {
      places.push_back(active.band->first + column);
    }
  }
  return places;
}

// A period's outcome is convex in the number of periods gone by. If no connection gains less than
// one that it waits for, two equal gains are the steepest slope there is, and so hold for ever.
bool Recurrence::skip(const PeriodFinder& finder, std::int64_t periods) {
  if (periods == 0) return true;
  std::vector<Duration> gain_at(routed_->size());
  for (std::size_t index = 0; index < finder.connections().size(); ++index) {
    gain_at[finder.connections()[index]] = finder.gains()[index];
  }
  for (const std::uint32_t at : finder.connections()) {
    for (const Wait& wait : routed_->waits[bands_.connection_at[at]]) {
      if (gain_at[bands_.place_of[wait.on]] > gain_at[at]) return false;
    }
  }
  for (const std::uint32_t at : finder.connections()) {
    const Duration gain = gain_at[at] < too_long / periods ? gain_at[at] * periods : too_long;
    bands_.history.delay(at, gain);
    left_[at] = extended(left_[at], gain);
    arrived_[at] = extended(arrived_[at], gain);
  }
  return true;
}

}  // namespace collsim
