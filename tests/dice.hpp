#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <vector>

#include "topologies/hash.hpp"

namespace collsim {

/// Seeded draws that, unlike those of <random>, are the same with every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : seed_{seed} {}

  /// Both ends count.
  int between(int least, int most) {
    return least + static_cast<int>(pick(hash_of(seed_, throws_++), most - least + 1));
  }
  bool one_in(int odds) { return between(1, odds) == 1; }

  template <class Items>
  auto one_of(const Items& items) {
    return items[between(0, static_cast<int>(std::size(items)) - 1)];
  }

  /// `count` different numbers below `limit`, in any order.
  std::vector<int> some_below(int limit, int count) {
    std::vector<int> all(limit);
    std::iota(all.begin(), all.end(), 0);
    for (int at = 0; at < count; ++at) std::swap(all[at], all[between(at, limit - 1)]);
    all.resize(count);
    return all;
  }

 private:
  std::uint64_t seed_;
  std::uint64_t throws_ = 0;
};

}  // namespace collsim
