#include "sim/fast_path/round.hpp"

#include <algorithm>
#include <array>

#if defined(__x86_64__) && defined(__linux__)
#define COLLSIM_FOR_EACH_PROCESSOR gnu::target_clones("arch=x86-64-v4", "avx2", "default")
#else
#define COLLSIM_FOR_EACH_PROCESSOR
#endif

namespace collsim {

[[COLLSIM_FOR_EACH_PROCESSOR]] void await_cells(std::span<Duration> ready, const Tap* taps,
                                                std::uint32_t origin,
                                                std::span<const Duration> cells) {
  constexpr std::uint32_t shortest_run = 8;  // that is worth a vector loop
  const auto size = static_cast<std::uint32_t>(cells.size());
  for (std::size_t at = 0; at < ready.size();) {
    const std::uint32_t unwrapped = origin + taps[at].cell;
    const Duration* awaited = &cells[std::min(unwrapped, unwrapped - size)];
    Duration* own = &ready[at];
    if (taps[at].run < shortest_run) {
      *own = std::max(*own, *awaited);
      ++at;
      continue;
    }
    const std::size_t run = std::min<std::size_t>(taps[at].run, ready.size() - at);
    for (std::size_t next = 0; next < run; ++next)
      own[next] = Duration{std::max(own[next].count(), awaited[next].count())};
    at += run;
  }
}

[[COLLSIM_FOR_EACH_PROCESSOR]] bool add_jitter(std::span<Duration> flights,
                                               const std::uint64_t* keys, std::int64_t draw,
                                               const Sampler& sampler) {
  std::array<std::uint64_t, longest_row> cells;
  for (std::size_t at = 0; at < flights.size(); ++at) {
    cells[at] = Sampler::cell_of(nth_draw(keys[at], draw));
  }
  const Duration* table = sampler.cells();
  std::uint64_t signs = 0;
  for (std::size_t at = 0; at < flights.size(); ++at) {
    flights[at] += table[cells[at]];
    signs |= static_cast<std::uint64_t>(flights[at].count());
  }
  return signs >> 63U != 0;
}

[[COLLSIM_FOR_EACH_PROCESSOR]] void send_messages(std::size_t connections, Sending row) {
  constexpr std::int64_t latest = too_long.count();
  for (std::size_t at = 0; at < connections; ++at) {
    const std::int64_t sent = row.left[at].count() + row.on_wire[at].count();
    const std::int64_t left = sent < latest ? sent : latest;
    const std::int64_t landed = left + row.flights[at].count();
    const std::int64_t before = row.arrived[at].count();
    const std::int64_t in_order = landed > before ? landed : before;
    const std::int64_t arrived = in_order < latest ? in_order : latest;
    row.left[at] = Duration{left};
    row.record_left[at] = Duration{left};
    row.arrived[at] = Duration{arrived};
    row.record_arrived[at] = Duration{arrived};
  }
}

}  // namespace collsim
