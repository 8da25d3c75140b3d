#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/fast_path/fast_path.hpp"

namespace collsim {

/// How much longer than with mean delays a call takes under jitter. The calls share a few runs of
/// the recurrence, each made when it is first drawn.
class JitterSpread {
 public:
  JitterSpread(RoutedSchedule unshared, Duration usual, Meter meter);

  /// It may be negative.
  Duration draw(std::uint64_t luck) {
    const std::uint32_t series = pick(luck, static_cast<std::uint32_t>(extras_.size()));
    if (extras_[series] == never) extras_[series] = run(series);
    return extras_[series];
  }

 private:
  Duration run(std::int64_t series);

  FastPath fast_path_;
  Duration usual_;
  Meter meter_;
  std::vector<Duration> extras_;  // `never` until it is drawn
};

/// A member's part in a call.
struct MemberSpan {
  Duration needed = never;  // from the call's start, for its first message
  Duration spared{};        // from its leaving to the call's end
};

/// How a call goes when its members start together and it has the network to itself.
struct CallProfile {
  Duration sent = never;  // its last byte has left; `never` if it is cut off
  Duration lasts = never;
  Duration crowded{};  // how much of that its own connections hold each other up, at most
  double bytes = 1;    // of its largest connection
  std::vector<UsedLink> links;
  JitterSpread* jitter = nullptr;
  /// By member, where data flows one way and some leave before all is sent, as in a broadcast.
  std::vector<MemberSpan> stagger;

  /// That of its largest connection, on average.
  [[nodiscard]] Bandwidth rate() const {
    return {sent == never ? 0 : bytes / Seconds{std::max(sent, Duration{1})}.count()};
  }
};

/// Works profiles out by the recurrence, with fixed shares of the links and each delay at its mean.
class CallProfiler {
 public:
  explicit CallProfiler(Meter meter) : meter_{meter.part(0)} {}

  /// `receives` is by member. The profile must not outlive the profiler.
  CallProfile profile(RoutedSchedule routed, const std::vector<bool>& receives);

 private:
  Meter meter_;
  /// One for all the routes of a schedule that have the same kinds of jitter.
  std::unordered_map<std::uint64_t, std::unique_ptr<JitterSpread>> spreads_;
};

}  // namespace collsim
