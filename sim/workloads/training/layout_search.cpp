#include "sim/workloads/training/layout_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "sim/workloads/training/rank_placement.hpp"
#include "sim/workloads/training/step_estimate.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

constexpr int most_stages = 64;
constexpr int most_chunks = 16;
constexpr int most_context = 64;
constexpr int most_in_a_micro_batch = 64;

/// The value that is given, or else each divisor of `whole` up to `most`.
std::vector<int> options(bool is_open, int given, std::int64_t whole, std::int64_t most) {
  if (!is_open) return {given};
  std::vector<int> all;
  for (int part = 1; part <= std::min(whole, most); ++part) {
    if (whole % part == 0) all.push_back(part);
  }
  return all;
}

/// The same from 1 up to `most`.
std::vector<int> counts(bool is_open, int given, int most) {
  std::vector<int> all(is_open ? std::max(most, 1) : 1);
  std::iota(all.begin(), all.end(), is_open ? 1 : given);
  return all;
}

template <class Enum>
std::vector<Enum> choices(bool is_open, Enum given, const std::vector<Enum>& all) {
  return is_open ? all : std::vector{given};
}

struct Estimated {
  TrainingLayout layout;
  Seconds time{};
  MemoryUse memory;
};

/// A layout whose estimate is this many times another's is not worth a simulation.
constexpr double hopeless = 1.35;

using Fits = bool (MemoryUse::*)() const;

bool all_stages_fit(const Training& training, Fits fits) {
  const Blocks blocks = blocks_of(training, true);
  for (int stage = 0; stage < training.parallelism.pipeline; ++stage) {
    if (!(memory_of(training, stage_of(training, blocks, stage)).*fits)()) return false;
  }
  return true;
}

LayoutSearch::Contender contender(Training training) {
  StepEstimate estimate{training};
  estimate.lay_out();
  const Seconds time = estimate.time();
  const Seconds least = estimate.least_time();
  return {std::move(training), time, least};
}

class LayoutFinder {
 public:
  LayoutFinder(Training training, const OpenChoices& open, const DomainRuns& runs,
               std::int64_t gpus)
      : asked_{training}, training_{std::move(training)}, open_{open}, runs_{runs}, gpus_{gpus} {}

  std::vector<LayoutSearch::Contender> contenders() && {
    std::vector<Parallelism> all = ways_to_cut();
    std::ranges::stable_sort(all, std::greater{}, &Parallelism::gpus);
    for (const Parallelism& ways : all) {
      if (at_the_peak(ways) < best_time_ * hopeless) try_micro_batches(ways);
    }
    std::ranges::stable_sort(fitting_, {}, &Estimated::time);
    for (const auto fits : {&MemoryUse::fits_well, &MemoryUse::fits}) {
      if (auto best = most_promising(fits); !best.empty()) return best;
    }
    if (!smallest_) {
      throw InvalidConfig{"parallelism",
                          "no layout suits these GPUs, this batch and the keys that are given",
                          "leave more to auto, or choose a global_batch with more divisors"};
    }
    return {contender(with(smallest_->layout))};
  }

 private:
  [[nodiscard]] Training with(const TrainingLayout& layout) const {
    Training training = asked_;
    static_cast<TrainingLayout&>(training) = layout;
    training.fabric.together = runs_.together(layout.parallelism);
    return checked(std::move(training), gpus_);
  }

  [[nodiscard]] std::vector<Parallelism> ways_to_cut() const {
    const Parallelism& given = asked_.parallelism;
    const Transformer& model = asked_.model;
    const std::int64_t halvings = std::gcd(asked_.sequence_length, most_context);
    std::vector<Parallelism> all;
    for (const int tensor :
         options(open_.tensor, given.tensor, model.common_heads(), std::max(runs_.longest(), 8L))) {
      for (const int context : options(open_.context, given.context, halvings, most_context)) {
        for (const int stages :
             counts(open_.pipeline, given.pipeline, std::min(model.layers(), most_stages)))
          add_expert_cuts({tensor, context, stages}, all);
      }
    }
    return all;
  }

  void add_expert_cuts(Parallelism ways, std::vector<Parallelism>& all) const {
    const int experts = asked_.model.has_experts() ? asked_.model.experts : 1;
    const std::int64_t room = gpus_ / ways.gpus();
    const int batches = asked_.global_batch / (open_.micro_batch ? 1 : asked_.micro_batch);
    std::vector<int> replicas = options(!open_.data, open_.data.value_or(1), batches, room);
    std::ranges::reverse(replicas);
    std::set<int> splits{open_.expert_tensor.value_or(ways.tensor)};
    if (!open_.expert_tensor && open_.expert && experts > 1) splits.insert(1);
    for (const int expert : options(open_.expert, asked_.parallelism.expert, experts, experts)) {
      for (const int split : splits) {
        const auto data = std::ranges::find_if(replicas, [&](std::int64_t count) {
          return count <= room &&
                 count * ways.tensor * ways.context % (std::int64_t{expert} * split) == 0;
        });
        if (data != replicas.end())
          all.push_back({ways.tensor, ways.context, ways.pipeline, *data, expert, split});
      }
    }
  }

  void try_micro_batches(const Parallelism& ways) {
    training_.parallelism = ways;
    training_.fabric.together = runs_.together(ways);
    const bool selects = !asked_.flash_attention || asked_.framework.recomputes_products ||
                         asked_.model.kinds.front().latent;
    std::vector kinds{Recompute::none, Recompute::full};
    if (selects) kinds.insert(kinds.begin() + 1, Recompute::selective);
    const std::vector<int> sizes = options(open_.micro_batch, asked_.micro_batch,
                                           asked_.global_batch / ways.data, most_in_a_micro_batch);
    for (const Recompute recompute : choices(open_.recompute, asked_.recompute, kinds)) {
      training_.recompute = recompute;
      // The largest works best, and more recomputation is slower still.
      training_.micro_batch = sizes.back();
      if (is_hopeless(StepEstimate{training_})) return;
      for (const int size : sizes) {
        training_.micro_batch = size;
        if (training_.micro_batches() > 0 && !try_chunks())
          break;  // a larger one would not fit either
      }
    }
  }

  [[nodiscard]] bool is_hopeless(const StepEstimate& estimate) const {
    return estimate.time_without_bubble() > best_time_ * hopeless;
  }

  /// Whether the layout in hand may fit.
  bool consider(StepEstimate& estimate) {
    Estimated one{.layout = training_, .memory = estimate.least_memory()};
    if (!smallest_ || one.memory.needed() < smallest_->memory.needed()) smallest_ = one;
    if (!one.memory.fits()) return false;
    one.time = estimate.rough_time();
    // The true peak is higher, so only a layout with room to spare may rule others out.
    if (one.memory.needed() * 3 < one.memory.capacity * 2)
      best_time_ = std::min(best_time_, one.time);
    if (one.time <= best_time_ * hopeless) fitting_.push_back(one);
    return true;
  }

  /// Whether any of them may fit.
  bool try_chunks() {
    using enum Sharding;
    const int stages = training_.parallelism.pipeline;
    const bool has_chunks = stages > 1 && asked_.schedule != PipelineSchedule::dualpipe;
    const int most = std::min(most_chunks, (asked_.model.layers() + 2) / stages);
    const std::size_t listed = std::max(asked_.stage_layers.size(), asked_.stage_times.size());
    StepEstimate estimate{training_};
    if (is_hopeless(estimate)) return true;
    bool any_fits = false;
    for (const int chunks :
         counts(open_.interleave, stages > 1 ? asked_.interleave : 1, has_chunks ? most : 1)) {
      training_.interleave = chunks;
      const int slots = stages * chunks;
      if (slots > asked_.model.layers() + 2 || (listed > 0 && std::cmp_not_equal(listed, slots)))
        continue;
      estimate.lay_out();
      for (const Sharding sharding :
           choices(open_.sharding, asked_.sharding, {none, zero1, zero2, fsdp})) {
        training_.sharding = sharding;
        any_fits = consider(estimate) || any_fits;
      }
    }
    return any_fits;
  }

  [[nodiscard]] Seconds at_the_peak(const Parallelism& ways) const {
    if (asked_.layer_times || !asked_.stage_times.empty()) return {};
    const double flops = 6 * active_weights_ * asked_.global_batch * asked_.sequence_length;
    return Seconds{flops * asked_.compute_factor / ways.gpus() / asked_.gpu.peak_flops_per_s /
                   asked_.gpu.matrix_efficiency};
  }

  /// The best by their rough times get a closer look, with only a few of each parallelism.
  [[nodiscard]] std::vector<LayoutSearch::Contender> most_promising(Fits fits) const {
    constexpr int most_of_a_kind = 12;
    constexpr std::size_t fewest = 24;
    constexpr std::size_t most = 400;
    constexpr double most_passes = 3e6;
    std::vector<LayoutSearch::Contender> best;
    std::map<std::tuple<int, int, int, int, int>, int> of_a_kind;
    double passes = 0;
    Seconds record = Seconds::max();
    for (const auto& [layout, time, memory] : fitting_) {
      if (best.size() == most || time / hopeless > record ||
          (best.size() >= fewest && passes > most_passes))
        break;
      const Parallelism& ways = layout.parallelism;
      int& alike =
          of_a_kind[{ways.tensor, ways.context, ways.pipeline, ways.expert, ways.expert_tensor}];
      if (alike == most_of_a_kind || !(memory.*fits)()) continue;
      try {
        Training training = with(layout);
        if (!all_stages_fit(training, fits)) continue;
        passes += 2.0 * training.pipeline().slots() * training.micro_batches();
        record = std::min(record, best.emplace_back(contender(std::move(training))).estimate);
        ++alike;
      } catch (const InvalidConfig&) {
        continue;  // the schedule or a limit rules it out
      }
    }
    std::ranges::stable_sort(best, {}, &LayoutSearch::Contender::estimate);
    return best;
  }

  Training asked_;
  Training training_;  // under the layout being tried
  const OpenChoices& open_;
  const DomainRuns& runs_;
  std::int64_t gpus_;
  std::vector<Estimated> fitting_;
  std::optional<Estimated> smallest_;
  double active_weights_ = asked_.model.active_weights();
  Seconds best_time_{HUGE_VAL};
};

}  // namespace

LayoutSearch find_layouts(const Training& training, const OpenChoices& open, const Cluster& cluster,
                          std::vector<VertexId> gpus) {
  const DomainRuns runs{cluster, gpus};
  auto contenders = LayoutFinder{training, open, runs, std::ssize(gpus)}.contenders();
  return {std::move(contenders), std::move(gpus)};
}

}  // namespace collsim
