#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>

#include "sim/engine/draws.hpp"
#include "topologies/routing/corridor.hpp"

namespace collsim {

/// One source of jitter on a stream's route.
struct Noise {
  const Sampler* sampler = nullptr;
  std::uint64_t key = 0;
};

/// What a stream meets on its way, until a fault begins or ends.
struct Wire {
  /// Bytes on each link for a byte of payload.
  boost::container::small_vector<Load, 4> loads;
  Bandwidth top_rate = unlimited;  // with the links to itself; zero when it has no route
  Duration latency{};
  boost::container::small_vector<Noise, 2> noise;

  [[nodiscard]] std::span<const Load> load_span() const { return {loads.data(), loads.size()}; }

  /// From the leaving of a message's last byte to its arrival.
  [[nodiscard]] Duration flight(std::int64_t message) const {
    Duration time = latency;
    for (const Noise& source : noise) {
      time = extended(time, (*source.sampler)(nth_draw(source.key, message)));
    }
    return time;
  }
};

}  // namespace collsim
