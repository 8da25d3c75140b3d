#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>

#include "sim/engine/draws.hpp"
#include "sim/engine/rates.hpp"

namespace collsim {

/// One source of jitter on a connection's route.
struct Noise {
  const Sampler* sampler = nullptr;
  std::uint64_t key = 0;
};

/// Numbers a connection's messages through all runs of its schedule, so that each draws its own
/// jitter.
constexpr std::int64_t draw_number(std::int64_t series, std::int64_t message) {
  return (series << 31) + message;
}

/// From the leaving of a message's last byte to its arrival.
inline Duration flight_time(Duration latency, std::span<const Noise> noise, std::int64_t draw) {
  for (const Noise& source : noise) {
    latency = extended(latency, (*source.sampler)(nth_draw(source.key, draw)));
  }
  return latency;
}

/// What a connection meets on its way, until a fault begins or ends.
// NOLINTNEXTLINE(bugprone-exception-escape): a small_vector moves without allocating.
struct Path {
  /// Bytes on each link for a byte of payload.
  boost::container::small_vector<Load, 4> loads;
  Bandwidth top_rate = unlimited;  // with the links to itself; zero when it has no route
  Duration latency{};
  boost::container::small_vector<Noise, 2> noise;
  // On a lossless fabric.
  double window = 1;
  double bytes = 1;
  std::vector<Turn> turns;
  const VertexId* sender = nullptr;  // none for background traffic

  [[nodiscard]] InFlight in_flight() const {
    return {window, bytes / window, turns, {sender, sender == nullptr ? 0U : 1U}};
  }

  [[nodiscard]] std::span<const Load> load_span() const { return {loads.data(), loads.size()}; }

  [[nodiscard]] std::span<const Noise> noise_span() const { return {noise.data(), noise.size()}; }
};

}  // namespace collsim
