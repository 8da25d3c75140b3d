#include "configs/readers/fault_window.hpp"

#include <fmt/core.h>

#include "configs/keys/keys.hpp"

namespace collsim {

Duration read_period(const Field& every, Duration lasting, std::string_view lasting_key) {
  // Each edge of a window is an event, so a shorter period would all but stop the clock.
  constexpr Duration shortest_period = std::chrono::microseconds{1};
  const Duration period = read_time(every);
  if (period <= lasting) {
    every.must_be(fmt::format("longer than '{}'", lasting_key),
                  "a fault ends before it comes again");
  }
  if (period < shortest_period) every.must_be("at least 1 us", "use 'jitter' for noise");
  return period;
}

Window read_window(const Section& fault) {
  Window window;
  keys::fault_window.fill(fault, window);
  // The period of pauses is their own.
  if (const auto every = fault.find("every"); every && !fault.has("pause")) {
    window.every = read_period(*every, read_time(fault.need("duration", "1 ms")), "duration");
  }
  return window;
}

}  // namespace collsim
