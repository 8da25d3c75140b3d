#include "sim/engine/faults.hpp"

#include <algorithm>

namespace collsim {

bool Window::holds_at(Duration time) const {
  return time >= start && (time - start) % every < duration;
}

Duration Window::edge_after(Duration time) const {
  if (time < start) return start;
  const Duration into = (time - start) % every;
  const Duration next = into < duration ? duration : every;
  return next == never ? never : time - into + next;
}

double slowdown_of(std::span<const RankFault> faults, VertexId gpu, Duration time) {
  double slowdown = 1;
  for (const RankFault& fault : faults) {
    if (fault.slowdown != 1 && fault.window.holds_at(time) &&
        std::ranges::count(fault.gpus, gpu) > 0) {
      slowdown *= fault.slowdown;
    }
  }
  return slowdown;
}

}  // namespace collsim
