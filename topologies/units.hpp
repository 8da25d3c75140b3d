#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <limits>
#include <string>

namespace collsim {

/// Simulated time, in whole picoseconds so that ties are exact.
using Duration = std::chrono::duration<std::int64_t, std::pico>;
/// Totals and statistics, which may outgrow a Duration.
using Seconds = std::chrono::duration<double>;

/// No run may last longer. Twice this still fits the clock, so one addition cannot overflow.
inline constexpr Duration longest_run = std::chrono::days{50};
/// Where times stop growing, so that a run that is too long is found and nothing overflows.
inline constexpr Duration too_long = longest_run + std::chrono::seconds{1};
inline constexpr Duration never = Duration::max();

constexpr Duration extended(Duration time, Duration more) {
  return more < too_long - time ? time + more : too_long;
}

struct Bytes {
  std::int64_t count = 0;

  friend constexpr auto operator<=>(Bytes, Bytes) = default;
  friend constexpr Bytes operator+(Bytes a, Bytes b) { return {a.count + b.count}; }
  friend constexpr Bytes operator*(Bytes size, std::int64_t times) { return {size.count * times}; }
  friend constexpr Bytes operator/(Bytes size, std::int64_t parts) { return {size.count / parts}; }
};

constexpr Bytes operator""_B(unsigned long long n) { return {static_cast<std::int64_t>(n)}; }
constexpr Bytes operator""_KiB(unsigned long long n) { return 1024_B * static_cast<int64_t>(n); }
constexpr Bytes operator""_MiB(unsigned long long n) { return 1024_KiB * static_cast<int64_t>(n); }
constexpr Bytes operator""_GiB(unsigned long long n) { return 1024_MiB * static_cast<int64_t>(n); }

/// One direction's rate.
struct Bandwidth {
  double bytes_per_second = 0;

  friend constexpr auto operator<=>(Bandwidth, Bandwidth) = default;
  friend constexpr Bandwidth operator+(Bandwidth a, Bandwidth b) {
    return {a.bytes_per_second + b.bytes_per_second};
  }
  friend constexpr Bandwidth operator*(Bandwidth rate, double factor) {
    return {rate.bytes_per_second * factor};
  }
  friend constexpr Bandwidth operator/(Bandwidth rate, double parts) {
    return {rate.bytes_per_second / parts};
  }
  friend constexpr double operator/(Bandwidth a, Bandwidth b) {
    return a.bytes_per_second / b.bytes_per_second;
  }
};

inline constexpr Bandwidth unlimited{std::numeric_limits<double>::infinity()};

constexpr Bandwidth operator""_GBps(unsigned long long n) { return {static_cast<double>(n) * 1e9}; }

/// The nearest picosecond to a time that is not negative.
constexpr Duration on_clock(std::chrono::duration<double, std::pico> time) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and llround is a library call.
  return time < too_long ? Duration{static_cast<std::int64_t>(time.count() + 0.5)} : too_long;
}

constexpr Duration operator/(Bytes size, Bandwidth rate) {
  return on_clock(Seconds{static_cast<double>(size.count) / rate.bytes_per_second});
}

constexpr Bandwidth operator/(Bytes size, Seconds time) {
  return {static_cast<double>(size.count) / time.count()};
}

/// For people: "1 GiB", "1.5 GB", "35.03 ms", "50 GB/s".
std::string to_text(Bytes size);
/// In the unit that `to_text` gives `other`, so that the two can be compared.
std::string to_text_like(Bytes size, Bytes other);
std::string to_text(Seconds time);
std::string to_text(Bandwidth rate);

}  // namespace collsim
