#include "sim/workloads/training/layout_search.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "sim/workloads/training/blocks.hpp"
#include "sim/workloads/training/memory.hpp"
#include "sim/workloads/training/rank_placement.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

/// A step's time and memory in closed form, a thousand times quicker than a simulation:
///
///   micro-batches × the slowest stage + the schedule's bubble + what overlap leaves of the
///   data-parallel collectives + the optimizer
class StepEstimate {
 public:
  /// The training's `interleave` and `sharding` may change between the calls below.
  explicit StepEstimate(const Training& training);

  /// Shares the layers among the chunks.
  void lay_out();

  [[nodiscard]] Seconds time() const;
  /// The true peak is no less.
  [[nodiscard]] MemoryUse least_memory() const;

 private:
  struct Load {
    Seconds time{};  // of one micro-batch, both ways
    Seconds for_weights{};
    Weights weights;
    double kept_bytes = 0;
    double loss_bytes = 0;
    double layers = 0;

    void add(const Load& more, double times);
  };

  [[nodiscard]] Load load_of(const Block& block) const;
  [[nodiscard]] Seconds exposed_data_time(const Load& stage) const;

  const Training& training_;
  Load embedding_;
  std::vector<Load> kinds_;
  Load output_;
  std::vector<Load> stages_;
};

Seconds time_of(std::span<const Action> actions, const Training& training) {
  Seconds own{};
  Seconds detached{};
  for (const Action& action : actions) {
    Seconds longest{};
    for (const Transfer& transfer : action.transfers)
      longest = std::max(longest, estimated_time(transfer, training));
    (action.detached ? detached : own) += std::max(longest, action.work * training.compute_factor);
  }
  return std::max(own, detached);
}

void StepEstimate::Load::add(const Load& more, double times) {
  time += more.time * times;
  for_weights += more.for_weights * times;
  weights += {more.weights.dense * times, more.weights.expert * times};
  kept_bytes += more.kept_bytes * times;
  loss_bytes += more.loss_bytes * times;
  layers += times;
}

StepEstimate::Load StepEstimate::load_of(const Block& block) const {
  return {time_of(block.forward, training_) + time_of(block.backward, training_), block.for_weights,
          block.weights, block.kept_bytes, block.loss_bytes};
}

StepEstimate::StepEstimate(const Training& training) : training_{training} {
  const Blocks blocks = blocks_of(training, true);
  embedding_ = load_of(blocks.embedding);
  for (const Block& layer : blocks.layers) kinds_.push_back(load_of(layer));
  output_ = load_of(blocks.output);
  output_.add(load_of(blocks.prediction), training.model.mtp_layers);
  output_.add(kinds_[training.model.pattern.back()], training.model.mtp_layers);
}

void StepEstimate::lay_out() {
  const Pipeline pipeline = training_.pipeline();
  const Transformer& model = training_.model;
  stages_.assign(pipeline.stages, {});
  auto kind = model.pattern.begin();
  int slot = 0;
  for (const int layers : training_.stage_layers.empty()
                              ? share_layers(model.layers(), pipeline.slots())
                              : training_.stage_layers) {
    Load& stage = stages_[slot++ % pipeline.stages];
    for (int layer = 0; layer < layers; ++layer) stage.add(kinds_[*kind++], 1);
  }
  stages_.front().add(embedding_, 1);
  stages_.back().add(output_, 1);
}

Seconds StepEstimate::exposed_data_time(const Load& stage) const {
  using enum ProcessGroup;
  const Pipeline pipeline = training_.pipeline();
  const auto of = [&](ProcessGroup dense, ProcessGroup sparse, Operation op) {
    const double buckets = std::max(stage.layers, 1.0);
    return (estimated_time({dense, op, stage.weights.dense / buckets}, training_) +
            estimated_time({sparse, op, stage.weights.expert / buckets}, training_)) *
           buckets;
  };
  const Sharding sharding = training_.sharding;
  const bool is_sharded = sharding != Sharding::none;
  const Seconds gathering =
      is_sharded ? of(weights, expert_weights, Operation::all_gather) : Seconds{};
  const Seconds reducing = of(gradients, expert_gradients,
                              is_sharded ? Operation::reduce_scatter : Operation::all_reduce);
  const double rounds = std::max(pipeline.micro_batches / pipeline.stages, 1);
  const double reductions = training_.shards_gradients() ? rounds : 1;
  const double gathers = training_.shards_weights() ? rounds : 1;
  // A bucket's collective hides behind the rest of its pass, or with chunks behind the round.
  const Seconds window = stage.time * (pipeline.interleave > 1 ? pipeline.stages : 1);
  const auto beyond = [](Seconds time, Seconds hidden) {
    return std::max(time - hidden, Seconds{});
  };
  const Seconds backward = reducing + (training_.shards_weights() ? gathering : Seconds{});
  return (gathering + reducing) / std::max(stage.layers, 1.0) +
         beyond(gathering, window / 3) * gathers + beyond(backward, window * 2 / 3) +
         beyond(backward, stage.time * pipeline.stages * 2 / 3) * (reductions - 1) +
         (gathering * (training_.shards_weights() ? 2 * rounds : 1) + reducing * reductions) *
             training_.framework.overlap_slowdown;
}

Seconds StepEstimate::time() const {
  const Pipeline pipeline = training_.pipeline();
  const Load& slowest = *std::ranges::max_element(stages_, {}, &Load::time);
  Load all;
  for (const Load& stage : stages_) all.add(stage, 1);
  Seconds bubble = (all.time - slowest.time) / pipeline.interleave;
  if (pipeline.schedule != PipelineSchedule::one_f_one_b)
    bubble *= 1 - 2 * all.for_weights / all.time;
  if (pipeline.is_two_way()) bubble *= 0.75;
  const Seconds hop = estimated_time(
      {ProcessGroup::to_next, Operation::scatter, 2 * training_.sent_states()}, training_);
  // Without chunks to turn to, the round trip to the last stage paces every micro-batch.
  const double hops =
      2.0 * (pipeline.stages - 1) *
      (pipeline.interleave > 1 ? 1 : std::max(1.0, 1.0 * pipeline.micro_batches / pipeline.stages));
  return std::max(slowest.time, hop * pipeline.interleave) * pipeline.micro_batches + bubble +
         hop * hops + exposed_data_time(slowest) + optimizer_time(training_, slowest.weights);
}

MemoryUse StepEstimate::least_memory() const {
  const Pipeline pipeline = training_.pipeline();
  MemoryUse most;
  for (int number = 0; number < pipeline.stages; ++number) {
    const Load& stage = stages_[number];
    const double in_flight = std::min(pipeline.micro_batches, pipeline.stages - number);
    const MemoryUse own =
        memory_of(training_, Holdings{.weights = stage.weights,
                                      .activation_bytes = in_flight * stage.kept_bytes,
                                      .loss_bytes = stage.loss_bytes});
    if (own.needed() > most.needed()) most = own;
  }
  return most;
}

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

/// Sites that hold whole stages exchange activations. Otherwise a stage's gradients cross as well.
Seconds time_between_sites(const Training& training) {
  const int sites = training.fabric.sites;
  if (sites == 1) return {};
  const int stages = training.parallelism.pipeline;
  const bool splits_replicas = training.order.back() == Axis::data;
  double elements = 0;
  if (stages > 1 && !splits_replicas)
    elements = 1.0 * training.global_batch * training.sequence_length * training.model.hidden *
               training.interleave;
  if (stages % sites != 0 || splits_replicas) {
    const int rounds =
        training.shards_gradients() ? std::max(training.micro_batches() / stages, 1) : 1;
    elements += 2 * training.model.parameters() / (splits_replicas ? 1 : stages) * rounds;
  }
  return Seconds{elements * width_of(training.type) /
                 training.fabric.between_sites.bytes_per_second};
}

struct Estimated {
  TrainingLayout layout;
  Seconds time{};
  MemoryUse memory;
};

class LayoutFinder {
 public:
  LayoutFinder(Training training, const OpenChoices& open, const DomainRuns& runs,
               std::int64_t gpus)
      : asked_{training}, training_{std::move(training)}, open_{open}, runs_{runs}, gpus_{gpus} {}

  std::vector<LayoutSearch::Contender> contenders() && {
    std::vector<Parallelism> all = ways_to_cut();
    std::ranges::stable_sort(all, std::greater{}, &Parallelism::gpus);
    for (const Parallelism& ways : all) {
      // A layout that leaves many GPUs idle cannot make up for them, unless nothing else fits.
      if (!fitting_.empty() && 3 * ways.gpus() < 2 * most_fitting_gpus_) break;
      try_micro_batches(ways);
    }
    std::ranges::stable_sort(fitting_, {}, &Estimated::time);
    std::vector<LayoutSearch::Contender> best = most_promising();
    if (!best.empty()) return best;
    if (!smallest_) {
      throw InvalidConfig{"parallelism",
                          "no layout suits these GPUs, this batch and the keys that are given",
                          "leave more to auto, or choose a global_batch with more divisors"};
    }
    return {{with(smallest_->layout), smallest_->time}};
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
    for (const Recompute recompute : choices(open_.recompute, asked_.recompute, kinds)) {
      training_.recompute = recompute;
      for (const int size : options(open_.micro_batch, asked_.micro_batch,
                                    asked_.global_batch / ways.data, most_in_a_micro_batch)) {
        training_.micro_batch = size;
        if (training_.micro_batches() > 0 && !try_chunks())
          break;  // a larger one would not fit either
      }
    }
  }

  /// Whether any of them may fit.
  bool try_chunks() {
    using enum Sharding;
    const int stages = training_.parallelism.pipeline;
    const bool has_chunks = stages > 1 && asked_.schedule != PipelineSchedule::dualpipe;
    const int most = std::min(most_chunks, (asked_.model.layers() + 2) / stages);
    const std::size_t listed = std::max(asked_.stage_layers.size(), asked_.stage_times.size());
    StepEstimate estimate{training_};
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
        const Estimated one{training_, estimate.time() + time_between_sites(training_),
                            estimate.least_memory()};
        if (!smallest_ || one.memory.needed() < smallest_->memory.needed()) smallest_ = one;
        if (!one.memory.fits_well()) continue;
        any_fits = true;
        most_fitting_gpus_ = std::max(most_fitting_gpus_, training_.parallelism.gpus());
        fitting_.push_back(one);
      }
    }
    return any_fits;
  }

  [[nodiscard]] static bool fits(const Training& training) {
    const Blocks blocks = blocks_of(training, true);
    for (int stage = 0; stage < training.parallelism.pipeline; ++stage) {
      if (!memory_of(training, stage_of(training, blocks, stage)).fits_well()) return false;
    }
    return true;
  }

  /// A large job takes long to simulate, so it gets fewer, and fewer of one parallelism.
  [[nodiscard]] std::vector<LayoutSearch::Contender> most_promising() const {
    constexpr double hopeless = 1.25;
    constexpr std::size_t fewest = 3;
    const std::size_t most = std::clamp<std::int64_t>(16'384 / gpus_, 5, 64);
    std::vector<LayoutSearch::Contender> best;
    std::map<std::tuple<int, int, int, int>, std::size_t> of_a_kind;
    for (const auto& [layout, time, memory] : fitting_) {
      if (best.size() == most || (best.size() >= fewest && time > best.front().estimate * hopeless))
        break;
      const Parallelism& ways = layout.parallelism;
      std::size_t& alike = of_a_kind[{ways.tensor, ways.context, ways.pipeline, ways.expert}];
      if (alike >= most / 2) continue;
      try {
        Training training = with(layout);
        if (!fits(training)) continue;
        best.push_back({std::move(training), time});
        ++alike;
      } catch (const InvalidConfig&) {
        continue;  // the schedule or a limit rules it out
      }
    }
    return best;
  }

  Training asked_;
  Training training_;  // under the layout being tried
  const OpenChoices& open_;
  const DomainRuns& runs_;
  std::int64_t gpus_;
  std::vector<Estimated> fitting_;
  std::optional<Estimated> smallest_;
  std::int64_t most_fitting_gpus_ = 0;
};

}  // namespace

LayoutSearch find_layouts(const Training& training, const OpenChoices& open, const Cluster& cluster,
                          std::vector<VertexId> gpus) {
  const DomainRuns runs{cluster, gpus};
  auto contenders = LayoutFinder{training, open, runs, std::ssize(gpus)}.contenders();
  return {std::move(contenders), std::move(gpus)};
}

}  // namespace collsim
