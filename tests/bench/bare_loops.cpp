// The least that a simulator could do for a message: the floors that the engine is held to.
// Prints {"seconds_each": ...} for `bare_loops queue PENDING` or `bare_loops recurrence RANKS`.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <queue>
#include <string>
#include <vector>

#include "topologies/hash.hpp"

namespace {

using collsim::golden_step;
using collsim::mix;

constexpr std::int64_t queue_rounds = 10'000'000;

/// Pops the earliest event and pushes a later one. Returns a time, so that the work is kept.
std::int64_t pop_and_push(std::int64_t pending) {
  using Event = std::pair<std::int64_t, std::int64_t>;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events;
  for (std::int64_t id = 0; id < pending; ++id) events.emplace(mix(id) >> 44U, id);
  for (std::int64_t round = 0; round < queue_rounds; ++round) {
    const auto [time, id] = events.top();
    events.pop();
    events.emplace(time + (mix(round) >> 44U), id);
  }
  return events.top().first;
}

/// A ring all-reduce over one switch, with a hash and a look-up for each of a message's two links.
std::int64_t ring_recurrence(std::int64_t ranks) {
  constexpr std::int64_t on_wire = 1'300'000;
  constexpr std::int64_t latency = 2'000'000;
  std::vector<std::int64_t> jitter(2048);
  for (std::size_t cell = 0; cell < jitter.size(); ++cell) jitter[cell] = mix(cell) >> 48U;
  std::vector<std::int64_t> left(ranks);
  std::vector<std::int64_t> arrived(ranks + 1);
  std::vector<std::int64_t> next(ranks + 1);
  for (std::int64_t step = 0; step < 2 * (ranks - 1); ++step) {
    for (std::int64_t rank = 0; rank < ranks; ++rank) {
      const std::uint64_t key = 2 * static_cast<std::uint64_t>(step * ranks + rank) * golden_step;
      left[rank] = std::max(left[rank], arrived[rank]) + on_wire;
      next[rank + 1] =
          left[rank] + latency + jitter[mix(key) >> 53U] + jitter[mix(key + golden_step) >> 53U];
    }
    next[0] = next[ranks];
    std::swap(arrived, next);
  }
  return std::ranges::max(arrived);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words{argv + 1, argv + argc};
  const bool queue = words.at(0) == "queue";
  const std::int64_t size = std::stoll(words.at(1));
  const auto start = std::chrono::steady_clock::now();
  const std::int64_t last = queue ? pop_and_push(size) : ring_recurrence(size);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  const std::int64_t count = queue ? queue_rounds : 2 * (size - 1) * size;
  fmt::print("{{\"seconds_each\": {}, \"last\": {}}}\n", took.count() / count, last);
}
