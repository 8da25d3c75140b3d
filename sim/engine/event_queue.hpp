#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "topologies/units.hpp"

namespace collsim {

/// When each of some densely numbered things is next due: a four-way heap whose entries can move.
class EventQueue {
 public:
  struct Entry {
    Duration time{};
    std::uint32_t id = 0;
  };

  [[nodiscard]] Duration next_time() const { return heap_.empty() ? never : heap_.front().time; }
  [[nodiscard]] std::span<const Entry> entries() const { return heap_; }

  void set(std::uint32_t id, Duration time) {
    if (id >= place_.size()) place_.resize(id + 1, absent);
    if (place_[id] == absent) {
      heap_.emplace_back();
      rise(heap_.size() - 1, {time, id});
    } else if (time < heap_[place_[id]].time) {
      rise(place_[id], {time, id});
    } else {
      sink(place_[id], {time, id});
    }
  }

  std::uint32_t pop() {
    const std::uint32_t id = heap_.front().id;
    const Entry last = heap_.back();
    heap_.pop_back();
    if (!heap_.empty()) sink(0, last);
    place_[id] = absent;
    return id;
  }

 private:
  static constexpr std::uint32_t absent = ~0U;
  static constexpr std::size_t ways = 4;

  void put(std::size_t place, Entry entry) {
    heap_[place] = entry;
    place_[entry.id] = static_cast<std::uint32_t>(place);
  }

  void rise(std::size_t place, Entry entry) {
    while (place > 0 && entry.time < heap_[(place - 1) / ways].time) {
      put(place, heap_[(place - 1) / ways]);
      place = (place - 1) / ways;
    }
    put(place, entry);
  }

  void sink(std::size_t place, Entry entry) {
    for (std::size_t first = ways * place + 1; first < heap_.size(); first = ways * place + 1) {
      std::size_t least = first;
      if (first + ways <= heap_.size()) {
        // By arithmetic, as a branch here would be mispredicted half the time.
        const auto earlier = [&](std::size_t a, std::size_t b) {
          return a + (b - a) * static_cast<std::size_t>(heap_[b].time < heap_[a].time);
        };
        least = earlier(earlier(first, first + 1), earlier(first + 2, first + 3));
      } else {
        for (std::size_t child = first + 1; child < heap_.size(); ++child) {
          if (heap_[child].time < heap_[least].time) least = child;
        }
      }
      if (entry.time <= heap_[least].time) break;
      put(place, heap_[least]);
      place = least;
    }
    put(place, entry);
  }

  std::vector<Entry> heap_;
  std::vector<std::uint32_t> place_;
};

}  // namespace collsim
