#include "sim/workloads/training/pipeline.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <string_view>

namespace collsim {

namespace {

std::vector<Pass> one_forward_one_backward(const Pipeline& pipeline, int stage) {
  const int stages = pipeline.stages;
  const int chunks = pipeline.interleave;
  const int micro_batches = pipeline.micro_batches;
  // A round shorter than the pipeline would leave it idle, so the remainder lengthens the others.
  const int rounds = std::max(micro_batches / stages, 1);
  const auto round_size = [&](int round) { return (micro_batches + rounds - 1 - round) / rounds; };
  std::vector<Pass> forwards;
  for (int round = 0, first = 0; round < rounds; first += round_size(round++)) {
    for (int chunk = 0; chunk < chunks; ++chunk) {
      for (int index = 0; index < round_size(round); ++index) {
        forwards.push_back({Pass::Kind::forward, first + index, chunk, index == 0,
                            index + 1 == round_size(round), first + index == 0,
                            first + index + 1 == micro_batches});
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
    backward.kind = Pass::Kind::backward;
    backward.chunk = chunks - 1 - backward.chunk;
  }
  return all;
}

/// Stage s puts off its weights' gradients by s passes, and so fills its idle end with them.
std::vector<Pass> with_weights_put_off(const std::vector<Pass>& whole, std::size_t stage) {
  std::vector<Pass> all;
  std::deque<Pass> owed;
  for (Pass pass : whole) {
    if (pass.is_forward()) {
      all.push_back(pass);
      continue;
    }
    pass.kind = Pass::Kind::inputs;
    all.push_back(pass);
    pass.kind = Pass::Kind::weights;
    owed.push_back(pass);
    if (owed.size() <= stage) continue;
    all.push_back(owed.front());
    owed.pop_front();
  }
  all.insert(all.end(), owed.begin(), owed.end());
  return all;
}

/// The eight phases of the report's figure 5. `near` is the direction that starts at a stage's own
/// end of the pipeline.
class DualPipe {
 public:
  DualPipe(const Pipeline& pipeline, int stage)
      : each_way_{pipeline.micro_batches / 2},
        stages_{pipeline.stages},
        depth_{std::min(stage, stages_ - 1 - stage)},
        near_{2 * stage < stages_ ? 0 : 1} {}

  std::vector<Pass> passes() && {
    const int inward = stages_ / 2 - 1 - depth_;
    repeat(2 * inward, "f");
    repeat(depth_ + 1, "fF");
    repeat(inward, "IwF");
    repeat(each_way_ - stages_ + depth_ + 1, "fBFb");
    repeat(inward, "BFb");
    for (int turn = 0; turn < 2 * (depth_ + 1); ++turn) {
      const std::string_view letters = turn > depth_ ? "Ii" : "Bb";
      take(letters[turn % 2]);
    }
    repeat(inward, "wi");
    repeat(depth_ + 1, "w");
    return std::move(all_);
  }

 private:
  void repeat(int times, std::string_view letters) {
    for (int turn = 0; turn < times; ++turn) {
      for (const char letter : letters) take(letter);
    }
  }

  /// Forward, backward, inputs or weights; in capitals for the far direction.
  void take(char letter) {
    const auto kind = static_cast<Pass::Kind>(std::string_view{"fbiwFBI"}.find(letter) % 4);
    if (kind == Pass::Kind::weights) {
      all_.emplace_back(owed_.front()).kind = kind;
      owed_.pop_front();
      return;
    }
    const int chunk = letter >= 'a' ? near_ : 1 - near_;
    const int index = (kind == Pass::Kind::forward ? forwards_ : backwards_).at(chunk)++;
    const bool last = index + 1 == each_way_;
    all_.push_back({kind, chunk * each_way_ + index, chunk, index % stages_ == 0,
                    last || (index + 1) % stages_ == 0, index == 0, last});
    if (kind == Pass::Kind::inputs) owed_.push_back(all_.back());
  }

  int each_way_;
  int stages_;
  int depth_;
  int near_;
  std::array<int, 2> forwards_{};
  std::array<int, 2> backwards_{};
  std::deque<Pass> owed_;
  std::vector<Pass> all_;
};

}  // namespace

std::vector<Pass> Pipeline::passes(int stage) const {
  if (is_two_way()) return DualPipe{*this, stage}.passes();
  std::vector<Pass> whole = one_forward_one_backward(*this, stage);
  if (schedule == PipelineSchedule::one_f_one_b || stages == 1) return whole;
  return with_weights_put_off(whole, stage);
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
