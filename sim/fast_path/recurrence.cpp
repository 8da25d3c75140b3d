#include "sim/fast_path/recurrence.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "sim/fast_path/round.hpp"

namespace collsim {
namespace {

// A stretch that is extrapolated first runs for this many rounds, or messages, to settle, and as
// many again to show its pace. Whole sixteens hold whole cycles of a window.
constexpr std::int64_t fewest_measured_rounds = 64;
constexpr std::int64_t fewest_measured_messages = 250'000;
constexpr std::int64_t rounds_a_cycle = 16;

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
    if (overdue_) return {routed_->size(), ConnectionTimes{too_long, too_long}};
    round = end;
    std::erase_if(active_, [&](const ActiveBand& active) {
      return active.band->lag + active.band->messages == round;
    });
  }
  messages_.tell();
  std::vector<ConnectionTimes> times_by_connection;
  times_by_connection.reserve(routed_->size());
  for (const std::uint32_t at : bands_.place_of) {
    times_by_connection.push_back({left_[at], arrived_[at]});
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
  const bool evens_sizes = inputs_.extrapolates && band.messages > 2 * fewest_measured_rounds;
  for (std::uint32_t at = band.first; at < band.first + band.size; ++at) {
    const RoutedConnection& connection = routed_->connections[bands_.connection_at[at]];
    if (evens_sizes) {
      const double mean = routed_->bytes(bands_.connection_at[at]) / band.messages;
      on_wire_[at] = on_clock(Seconds{mean / connection.top_rate.bytes_per_second});
      continue;
    }
    if (next_resize_[at] == message) {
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
  std::int64_t connections = 1;
  for (const ActiveBand& active : active_) connections += active.band->size;
  const std::int64_t measured =
      std::max(fewest_measured_rounds,
               fewest_measured_messages / connections / rounds_a_cycle * rounds_a_cycle);
  const bool is_long = inputs_.extrapolates && end - round > 2 * measured;
  const std::int64_t settled = is_long ? round + measured : end;
  if (routed_->noise.items().empty() && pausing_.empty() &&
      settled - round > std::int64_t{16} * bands_.history.depth())
    round = skip_periods(round, settled, end);
  for (; round < settled && !overdue_; ++round) run_round(round);
  if (end - round > measured && !overdue_) return extrapolate(round, measured, end);
  for (; round < end && !overdue_; ++round) run_round(round);
}

/// Looks for a period until the round `watched`, and returns the round that it has reached.
std::int64_t Recurrence::skip_periods(std::int64_t round, std::int64_t watched, std::int64_t end) {
  // Waits on connections that have just begun or ended read them for this long.
  for (const std::int64_t clear = round + bands_.history.depth(); round < clear; ++round)
    run_round(round);
  PeriodFinder finder{bands_.history, active_places()};
  while (round < watched && !overdue_) {
    run_round(round++);
    const std::optional<std::int64_t> period = finder.observe();
    if (!period || !skip(finder, (end - round) / *period)) continue;
    messages_.count((end - round) / *period * *period * std::ssize(finder.connections()));
    return end - (end - round) % *period;
  }
  return round;
}

// All connections wait for the slowest in the end, so all take the pace of the latest.
void Recurrence::extrapolate(std::int64_t round, std::int64_t measured, std::int64_t end) {
  const std::vector<std::uint32_t> places = active_places();
  const auto latest = [&] {
    Duration time{};
    for (const std::uint32_t at : places) time = std::max(time, left_[at]);
    return time;
  };
  const Duration before = latest();
  for (std::int64_t done = 0; done < measured; ++done) run_round(round++);
  const Duration rest = on_clock(Seconds{latest() - before} / measured * (end - round));
  for (const std::uint32_t at : places) delay(at, rest);
}

void Recurrence::run_round(std::int64_t round) {
  messages_.check();
  bands_.history.next_round();
  for (const ActiveBand& active : active_) {
    for (std::uint32_t column = 0; column < active.band->size; column += longest_row) {
      advance(*active.band, column, round - active.band->lag);
    }
    overdue_ = overdue_ || left_[active.band->first] > inputs_.deadline;
    work_ += active.band->size;
    messages_.count(active.band->size);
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
void Recurrence::advance(const Band& band, std::uint32_t column, std::int64_t message) {
  History& history = bands_.history;
  const std::uint32_t first = band.first + column;
  const std::size_t connections = std::min<std::size_t>(longest_row, band.size - column);
  const std::span ready{&left_[first], connections};
  for (std::size_t row = 0; row < band.waits; ++row) {
    await_cells(ready, &bands_.taps[band.first_tap + row * band.size + column], history.origin(),
                history.cells());
  }
  if (!pausing_.empty()) sit_out_pauses(first, connections);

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
                              .record_left = history.current(first, Until::left),
                              .record_arrived = history.current(first, Until::arrived)});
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

void Recurrence::delay(std::uint32_t place, Duration by) {
  bands_.history.delay(place, by);
  left_[place] = extended(left_[place], by);
  arrived_[place] = extended(arrived_[place], by);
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
    delay(at, gain_at[at] < too_long / periods ? gain_at[at] * periods : too_long);
  }
  return true;
}

}  // namespace collsim
