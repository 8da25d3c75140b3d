#include "configs/readers/training_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "configs/keys/keys.hpp"
#include "configs/readers/gpu_reader.hpp"
#include "configs/readers/model_reader.hpp"
#include "configs/readers/presets.hpp"
#include "configs/values/names.hpp"
#include "configs/values/numbers.hpp"
#include "sim/workloads/training/layout_search.hpp"
#include "sim/workloads/training/rank_placement.hpp"
#include "sim/workloads/training/training.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

constexpr int largest_micro_batch = 1 << 26;

/// Reads a key unless it is open: `auto`, or left out where the rest is.
class OpenKeys {
 public:
  OpenKeys(const Section& section, bool rest) : section_{section}, rest_{rest} {}

  template <class... Arguments>
  bool read(std::string_view key, Arguments&&... arguments) const {
    const auto field = section_.find(key);
    if (!field) return rest_;
    if (field->is_scalar() && lower_case(field->text()) == "auto") return true;
    section_.read(key, std::forward<Arguments>(arguments)...);
    return false;
  }

 private:
  const Section& section_;
  bool rest_;
};

Recompute read_recompute(const Field& field) {
  return read_choice<Recompute>(field, recompute_names);
}

Sharding read_sharding(const Field& field) {
  return read_choice<Sharding>(field, sharding_names,
                               {{"ddp", "none"}, {"zero3", "fsdp"}, {"hybrid", "hsdp"}});
}

/// The axes that it leaves out follow, in their usual order.
void read_order(const Field& field, std::array<Axis, 4>& order) {
  auto* next = order.begin();
  for (const Field& item : field.items()) {
    auto* const found = std::find(next, order.end(), read_choice<Axis>(item, keys::axis_names));
    if (found == order.end())
      item.refuse("this axis is listed twice", "list each once, nearest GPUs first");
    std::rotate(next++, found, found + 1);
  }
}

/// Reads the keys that may be `auto` into `training`, and says which are.
OpenChoices read_layout(const Section& section, std::int64_t gpus, Training& training) {
  const Field nothing{"parallelism", as_tree({.kind = YamlNode::Kind::mapping}), section.where()};
  const Section cuts{section.find("parallelism").value_or(nothing), keys::parallelism};
  const auto rest = cuts.find("rest");
  if (rest && lower_case(rest->text()) != "auto")
    rest->refuse("'parallelism' must be a mapping, or auto",
                 "for example {tensor: 8, pipeline: 4}");
  Parallelism& ways = training.parallelism;
  const OpenKeys inner{cuts, rest.has_value()};
  const OpenKeys outer{section, rest.has_value()};
  OpenChoices open{.tensor = inner.read("tensor", ways.tensor, read_count, keys::most_ways),
                   .context = inner.read("context", ways.context, read_count, keys::most_ways),
                   .pipeline = inner.read("pipeline", ways.pipeline, read_count, keys::most_ways),
                   .expert = inner.read("expert", ways.expert, read_count, keys::most_ways),
                   .interleave = outer.read("interleave", training.interleave, read_count,
                                            training.model.layers()),
                   .micro_batch = outer.read("micro_batch", training.micro_batch, read_count,
                                             largest_micro_batch),
                   .recompute = outer.read("recompute", training.recompute, read_recompute),
                   .sharding = outer.read("sharding", training.sharding, read_sharding)};
  inner.read("data", open.data, read_count, keys::most_ways);
  inner.read("expert_tensor", open.expert_tensor, read_count, keys::most_ways);
  if (!training.model.has_experts()) open.expert_tensor.reset();
  const double replica = 1.0 * ways.tensor * ways.context * ways.pipeline;
  ways.data = open.data.value_or(static_cast<int>(std::max(gpus / replica, 1.0)));
  ways.expert_tensor = open.expert_tensor.value_or(ways.tensor);
  if (const auto order = cuts.find("order")) read_order(*order, training.order);
  return open;
}

constexpr int longest_batch = 1 << 26;  // in sequences, and a sequence in tokens

std::vector<int> read_stage_layers(const Field& field, int layers) {
  std::vector<int> shares;
  for (const Field& item : field.items()) {
    shares.push_back(static_cast<int>(read_integer(item, 0, layers)));
  }
  return shares;
}

/// A framework also gives some keys of `training` their defaults.
void read_framework(const Field& field, Training& training) {
  Section section{field, keys::framework};
  if (const auto like = section.find("like")) {
    const YamlTree base = framework_preset({field.name(), like->tree(), like->where()});
    section = {{field.name(), overlaid(base, section.tree()), field.where()}, keys::framework};
  }
  keys::framework.fill(section, training.framework);
  keys::training.fill(section, training);
}

Training read_request(const Section& section, const Scenario& so_far) {
  Training training;
  training.model = read_model(section.need("model", "llama3-8b"));
  training.names_algorithms = !so_far.nccl;
  training.seed = so_far.seed;
  DataType type = DataType::bf16;
  section.read("dtype", type, read_training_type);
  const auto gpu = read_gpu_compute(section, *so_far.cluster, type);
  if (!gpu) {
    section.refuse("training needs to know the GPU model",
                   "name one under the cluster's 'node', or add 'gpu: {like: h100}' here");
  }
  training.gpu = *gpu;
  // In fp8 only the products are that narrow.
  training.multiplies_in_fp8 = width_of(type) == 1;
  training.gradient_type = training.type = width_of(type) == 1 ? DataType::bf16 : type;
  training.sequence_length = read_count(section.need("sequence_length", "8192"), longest_batch);
  training.global_batch = read_count(section.need("global_batch", "512"), longest_batch);
  if (const auto framework = section.find("framework")) read_framework(*framework, training);
  keys::training.fill(section, training);
  if (training.schedule == PipelineSchedule::dualpipe &&
      !descendant(section.tree(), "overlap.expert"))
    training.overlaps_experts = true;
  section.read("stage_layers", training.stage_layers, read_stage_layers, training.model.layers());
  training.range = training_range(training.model.has_experts() ? "experts" : "dense");
  training.range_at_a_site = training_range("at_a_site");
  return training;
}

/// It stands until the search has been simulated.
Job likeliest_job(LayoutSearch search, const Cluster& cluster) {
  Job job = training_job(search.contenders.front().training, cluster, search.gpus);
  auto facts = std::make_shared<TrainingFacts>(*job.training);
  facts->search = std::make_shared<const LayoutSearch>(std::move(search));
  job.training = std::move(facts);
  return job;
}

/// The deepest part of a key such as "parallelism.tensor" that is written.
Location place_of(const Field& section, std::string_view key) {
  Location where = section.where();
  const YamlNode* node = section.tree().get();
  for (const std::string_view part : split_at(key, '.')) {
    const YamlEntry* entry = node->find(part);
    if (entry == nullptr) break;
    where = entry->value_location();
    node = entry->value.get();
  }
  return where;
}

void warn_of_memory(const Section& section, const TrainingFacts& facts, ParseContext& context) {
  const MemoryUse& memory = facts.memory;
  if (memory.fits_well()) return;
  const auto gib = [](Bytes size) { return 1.0 * size.count / (1_GiB).count; };
  context.warn(
      section.where(),
      fmt::format("the model {} in memory: it needs {:.1f} GiB on a GPU that has {:.1f} GiB",
                  memory.fits() ? "fits only narrowly" : "does not fit", gib(memory.needed()),
                  gib(memory.capacity)),
      facts.search ? "no layout that auto may choose does better; add GPUs, or leave more to auto"
                   : "use more parallelism, sharding or recomputation, or a smaller micro_batch");
}

void warn_of_idle_overlap(const Section& kinds, const Training& training, ParseContext& context) {
  const Parallelism& ways = training.parallelism;
  if (ways.expert == 1) context.warn_unused(kinds, "expert", "without expert parallelism");
  if (ways.tensor == 1 || !training.sequence_parallel)
    context.warn_unused(kinds, "tensor", "without tensor and sequence parallelism");
  if (ways.pipeline == 1) context.warn_unused(kinds, "pipeline", "without a pipeline");
}

void warn_of_waste(const Section& section, const Training& training, const TrainingFacts& facts,
                   std::int64_t gpus, ParseContext& context) {
  const Parallelism& ways = training.parallelism;
  if (facts.search) return;  // the layout is not settled yet
  if (ways.gpus() < gpus) {
    context.warn(place_of(section, "parallelism"),
                 fmt::format("this parallelism uses {} of the {} GPUs", ways.gpus(), gpus),
                 "the others stay idle");
  }
  if (ways.pipeline == 1 && training.interleave > 1)
    context.warn_unused(section, "interleave", "without a pipeline");
  if (ways.pipeline == 1 && training.schedule != PipelineSchedule::one_f_one_b)
    context.warn_unused(section, "schedule", "without a pipeline");
  if (training.sharding != Sharding::hsdp)
    context.warn_unused(section, "shard_size", "without 'sharding: hsdp'");
  if (ways.context == 1)
    context.warn_unused(section, "ring_attention", "without context parallelism");
  if (ways.expert == 1)
    context.warn_unused(section, "expert_dispatch", "without expert parallelism");
  if (!training.stage_times.empty())
    context.warn_unused(section, "layer_times", "beside 'stage_times'");
  if (const auto overlap = section.find("overlap"))
    warn_of_idle_overlap({*overlap, keys::overlap}, training, context);
  if (ways.expert == 1 && training.expert_imbalance > 1)
    context.warn_unused(section, "expert_imbalance", "without expert parallelism");
  if (training.expert_capacity && training.expert_imbalance > 1)
    context.warn_unused(section, "expert_imbalance", "beside 'expert_capacity'");
  if (!training.model.has_experts())
    context.warn_unused(section, "expert_capacity", "without experts");
  if (ways.tensor == 1 && training.sequence_parallel)
    context.warn_unused(section, "sequence_parallel", "without tensor parallelism");
  if (ways.data * ways.context == 1) {
    context.warn_unused(section, "bucket_size", "without data parallelism");
    if (training.sharding != Sharding::none && !training.uses_fsdp2())
      context.warn_unused(section, "sharding", "without data parallelism");
  }
}

}  // namespace

Job read_training(const Field& field, const Scenario& so_far, std::vector<VertexId> gpus,
                  ParseContext& context) {
  const Section section{field, keys::training};
  const auto offered = std::ssize(gpus);
  const Cluster& cluster = *so_far.cluster;
  Training training = read_request(section, so_far);
  training.fabric = rates_of(cluster, gpus);
  const OpenChoices open = read_layout(section, offered, training);
  if (open.tensor || open.context || open.micro_batch || open.recompute)
    section.forbid({"layer_times", "stage_times"},
                   "auto for tensor, context, micro_batch or recompute",
                   "measured times hold for one layout; 'calibrate --step-time' fits a factor that "
                   "holds for all");
  try {
    Job job = open.any()
                  ? likeliest_job(find_layouts(training, open, cluster, std::move(gpus)), cluster)
                  : training_job(training, cluster, gpus);
    warn_of_memory(section, *job.training, context);
    warn_of_waste(section, training, *job.training, offered, context);
    return job;
  } catch (const InvalidConfig& invalid) {
    throw BadInput{place_of(section, invalid.key), invalid.what(), invalid.hint};
  }
}

}  // namespace collsim
