#include "sim/workloads/training/pipeline.hpp"

#include <algorithm>

namespace collsim {

std::vector<Pass> Pipeline::passes(int stage) const {
  // A round shorter than the pipeline would leave it idle, so the remainder lengthens the others.
  const int rounds = std::max(micro_batches / stages, 1);
  const auto round_size = [&](int round) { return (micro_batches + rounds - 1 - round) / rounds; };
  std::vector<Pass> forwards;
  for (int round = 0, first = 0; round < rounds; first += round_size(round++)) {
    for (int chunk = 0; chunk < chunks; ++chunk) {
      for (int index = 0; index < round_size(round); ++index) {
        forwards.push_back(
            {true, first + index, chunk, index == 0, index + 1 == round_size(round)});
      }
    }
  }

  const int later_stages = stages - 1 - stage;
  const std::size_t warm_up =
      chunks == 1 ? later_stages : 2 * later_stages + (chunks - 1) * round_size(0);
  std::vector<Pass> all;
  std::size_t started = 0;
  for (std::size_t finished = 0; finished < forwards.size(); ++finished) {
    while (started < std::min(finished + warm_up + 1, forwards.size())) {
      all.push_back(forwards[started++]);
    }
    Pass& backward = all.emplace_back(forwards[finished]);
    backward.forward = false;
    backward.chunk = chunks - 1 - backward.chunk;
  }
  return all;
}

std::vector<int> share_layers(int layers, int slots) {
  const int most = (layers + slots - 1) / slots;
  const int shortfall = most * slots - layers;
  std::vector<int> shares(slots, most);
  for (int taken = 0; taken < shortfall; ++taken) {
    const int inward = shortfall <= 2 * most ? 0 : taken / 2;
    --shares[taken % 2 == 0 ? slots - 1 - inward : inward];
  }
  return shares;
}

}  // namespace collsim
