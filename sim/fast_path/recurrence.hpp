#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/engine/meter.hpp"
#include "sim/fast_path/bands.hpp"
#include "sim/fast_path/period.hpp"
#include "sim/fast_path/routed_schedule.hpp"

namespace collsim {

/// Where no link is shared, message k of a connection follows a max-plus recurrence:
///   left(k)    = awake(max(left(k-1), what it waits for)) + size(k) / top rate
///   arrived(k) = max(arrived(k-1), left(k) + flight(k))
/// where awake(t) is t, or the end of the pause that the sender is in.
/// See Baccelli, Cohen, Olsder and Quadrat, "Synchronization and Linearity", 1992.
/// It is worked out round by round over arrays, and periodic stretches are skipped.
class Recurrence {
 public:
  /// Nothing for a routed schedule that only events can time. The routed schedule must outlive the
  /// result.
  static std::optional<Recurrence> of(const RoutedSchedule& routed);

  /// By connection, as are `starts`.
  std::vector<ConnectionTimes> run(std::span<const ConnectionStart> starts,
                                   const RunInputs& inputs = {});

  /// How many messages it has worked out one by one.
  [[nodiscard]] std::int64_t work() const { return work_; }

 private:
  struct ActiveBand {
    const Band* band = nullptr;
    std::int64_t next_resize = 0;  // as a message's number
  };

  Recurrence(const RoutedSchedule& routed, Bands bands);

  void open(const Band& band, std::span<const ConnectionStart> starts);
  void sit_out_pauses(std::uint32_t first, std::size_t count);
  void resize(ActiveBand& active, std::int64_t message);
  void run_stretch(std::int64_t round, std::int64_t end);
  std::int64_t skip_periods(std::int64_t round, std::int64_t watched, std::int64_t end);
  void extrapolate(std::int64_t round, std::int64_t measured, std::int64_t end);
  void run_round(std::int64_t round);
  void advance(const Band& band, std::uint32_t column, std::int64_t message);
  [[nodiscard]] std::vector<std::uint32_t> active_places() const;
  void delay(std::uint32_t place, Duration by);
  bool skip(const PeriodFinder& finder, std::int64_t periods);

  const RoutedSchedule* routed_;
  Bands bands_;
  std::vector<ActiveBand> active_;
  RunInputs inputs_;
  bool overdue_ = false;
  StepCounter messages_;
  std::int64_t work_ = 0;

  // By place.
  std::vector<Duration> latency_;
  std::vector<Duration> on_wire_;
  std::vector<std::int32_t> next_resize_;
  std::vector<VertexId> pausing_;
  std::vector<Duration> next_stop_;
  std::vector<Duration> left_;
  std::vector<Duration> arrived_;
};

}  // namespace collsim
