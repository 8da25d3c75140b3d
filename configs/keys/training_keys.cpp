#include "configs/keys/keys.hpp"
#include "configs/values/names.hpp"
#include "sim/workloads/training/facts.hpp"
#include "sim/workloads/training/training.hpp"

namespace collsim::keys {

using namespace value_types;

namespace {

PassTimes read_layer_times(const Field& field) {
  const Section section{field, layer_time};
  const Seconds forward = read_time(section.need("forward", "4 ms"));
  PassTimes times{forward, 2 * forward};
  section.read("backward", times.backward, read_time);
  return times;
}

std::vector<PassTimes> read_stage_times(const Field& field) {
  std::vector<PassTimes> times;
  for (const Field& item : field.items()) times.push_back(read_layer_times(item));
  return times;
}

}  // namespace

// clang-format off
const KeysOf<Training> training{"training", {
    {"model", text() | preset("models/") | mapping(model), Key::required,
     "A [mapping](models.md), a Hugging Face `config.json`, or a preset"},
    {"sequence_length", quantity(), Key::required, "The tokens in one sequence"},
    {"global_batch", quantity(), Key::required, "The sequences in one step, over all replicas"},
    {"micro_batch", quantity(), "1", "The sequences in one micro-batch. Times `data`, it divides `global_batch`"},
    {"parallelism", one_of(auto_name) | mapping(parallelism), "data alone",
     "How the model and the batch are split over the GPUs, or `auto` for [the search](#choosing-a-layout)"},
    {"framework", preset("frameworks/") | mapping(framework), "none", "[The software](#frameworks)"},
    {"schedule", {&Training::schedule, schedule_names, {}}, "`1f1b`",
     "The order in which the pipeline runs its passes"},
    {"interleave", quantity(), "1", "Chunks of layers on each pipeline stage"},
    {"stage_layers", parts(), "even",
     "The layers of each of the `pipeline` × `interleave` chunks, in the model's order"},
    {"dtype", one_of(training_type_names), "`bf16`",
     "The type to train in. In `fp8` the weights are multiplied at that rate, and everything is stored and sent in `bf16`"},
    {"gradient_dtype", {&Training::gradient_type, one_of(training_type_names), read_training_type}, "the framework's, or as stored",
     "The type in which gradients are kept and reduced"},
    {"recompute", one_of(recompute_names) | one_of(auto_name), "`none`",
     "`selective` drops the attention scores, which `flash_attention` never keeps, latent attention's queries, keys and values, and under PyTorch every other product"},
    {"sequence_parallel", &Training::sequence_parallel, "`false`",
     "Whether a tensor group also splits what lies between its products"},
    {"flash_attention", &Training::flash_attention, "the framework's, or `false`", "Whether attention is one fused kernel"},
    {"sharding", one_of(sharding_names) | one_of(auto_name), "`none`", "What the data-parallel replicas split"},
    {"shard_size", {&Training::shard_size, 1, most_ways}, "those in one NVLink domain",
     "How many replicas split the weights under `hsdp`"},
    {"ring_attention", &Training::ring_attention, "the framework's",
     "Whether keys and values travel beside the attention"},
    {"expert_dispatch", {&Training::dispatch, dispatch_names, {{"hybridep", "deepep"}}}, "the framework's",
     "How tokens reach their experts"},
    {"overlap", {std::identity(), overlap}, "the framework's",
     "[What runs beside compute](#what-is-sent), as `{tensor: true, data: false}`"},
    {"bucket_size", &Training::bucket_size, "25 MiB", "A bucket takes whole layers until its gradients reach this"},
    {"expert_imbalance", {&Training::expert_imbalance, 1, most_ways}, "1",
     "The tokens of each expert group's busiest GPU, over the mean. The others share the rest evenly"},
    {"expert_capacity", {&Training::expert_capacity, 0.01, most_experts}, "none",
     "Each expert is cut or padded to this many times its even share of tokens, so the host need not wait for counts"},
    {"gpu", preset("compute/") | mapping(compute), "the cluster's", "[Figures](#compute) to change, or a GPU model"},
    {"layer_times", {&Training::layer_times, mapping(layer_time), read_layer_times}, "modelled",
     "`{forward: 4 ms, backward: 8 ms}`: one GPU's measured compute for a mean layer and one micro-batch, without communication or recomputation"},
    {"stage_times", {&Training::stage_times, several(mapping(layer_time)), read_stage_times}, "modelled",
     "A list of measured `{forward, backward}` times, one for each whole chunk in the model's order, with its recomputation"},
    {"optimizer_time", &Training::optimizer_time, "modelled", "From the last gradient to the end of the step"},
    {"sequence_spread", {&Training::sequence_spread, 0, 10}, "0",
     "The standard deviation of a micro-batch's work over its mean, as uneven sequences cause. Each is drawn once, log-normally, for up to 32 replicas"},
    {"compute_factor", {&Training::compute_factor, 0.01, 100}, "1",
     "Multiplies all compute. [`calibrate --step-time`](#fitting-to-a-measured-step) sets it"},
}};

const KeyTable parallelism{"parallelism", {
    {"tensor", quantity(), "1", "GPUs that split each product"},
    {"context", quantity(), "1", "GPUs that split each sequence"},
    {"pipeline", quantity(), "1", "The pipeline's stages"},
    {"data", quantity(), "what fills the GPUs", "The replicas that split the batch"},
    {"expert", quantity(), "1", "Ways in which a stage's experts are shared out"},
    {"expert_tensor", quantity(), "`tensor`",
     "GPUs that split each expert. Times `expert`, it divides the GPUs of a stage"},
    {"order", several(one_of(axis_names)), "as listed here", "The axes, nearest GPUs first"},
    {"rest", one_of(auto_name), "", "Leaves every key that is not written to the search"},
}};

const KeyTable layer_time{"layer_time", {
    {"forward", quantity(), Key::required, "The time of the forward pass"},
    {"backward", quantity(), "twice `forward`", "The time of the backward pass"},
}};

const KeyTable compute{"compute", {
    {"like", preset("compute/"), "", "The GPU model that gives the rest"},
    {"tflops", mapping(tflops), "", "Dense peaks for `fp32`, `bf16` and `fp8`, as on the data sheet"},
    {"multiprocessors", quantity(), "", "The GPU's streaming multiprocessors, as on the data sheet"},
    {"memory", quantity(), "", "The GPU's memory, as on the data sheet"},
    {"context", quantity(), "", "What the driver, CUDA and the libraries take of that memory"},
    {"communicator", quantity(), "", "What NCCL takes of it for each group"},
    {"memory_bandwidth", quantity(), "", "The rate of the GPU's memory, as on the data sheet"},
    {"matrix_efficiency", quantity(), "", "The share of the peak that large products reach"},
    {"fp8_efficiency", quantity(), "", "The share of the peak in fp8, over `matrix_efficiency`"},
    {"attention_efficiency", quantity(), "",
     "The rate of the GPU's own attention kernel, as a share of large products'"},
    {"portable_attention_efficiency", quantity(), "", "The rate of FlashAttention-2, as a share of large products'"},
    {"variation", quantity(), "", "The standard deviation of GPUs' times, over their mean"},
    {"power", quantity(), "", "The GPU's rated power, as on the data sheet"},
    {"power_limit", quantity(), "", "A cap below `power`, which slows the arithmetic"},
    {"power_exponent", quantity(), "", "The clock falls as `power_limit` / `power` to this exponent"},
    {"memory_efficiency", quantity(), "", "The share of the memory's bandwidth that kernels reach"},
    {"launch", quantity(), "", "A kernel's fixed cost"},
}};

const KeysOf<Framework> framework{"framework", {
    {"like", preset("frameworks/"), "", "The preset that gives the rest"},
    {"elementwise_traffic", {&Framework::elementwise_traffic, 0, 100}, "",
     "The bytes and kernels of norms, activations and residuals, over those of fused ones"},
    {"cast_traffic", {&Framework::cast_traffic, 0, 100}, "",
     "The bytes and kernels of casts to fp8, over those of fused ones"},
    {"weight_traffic", {&Framework::weight_traffic, 0, 100}, "",
     "The bytes moved to add up gradients in each backward pass, over one read and one write of them"},
    {"overlap_slowdown", {&Framework::overlap_slowdown, 0, 1}, "",
     "The share of an overlapped collective's time that compute loses"},
    {"host_time", &Framework::host_time, "",
     "The host's time to issue a kernel. A layer takes no less than that for all its kernels"},
    {"call_time", &Framework::call_time, "", "The same for each of a layer's collectives"},
    {"routing_time", &Framework::routing_time, "",
     "How long the GPU waits on the host in each pass of a layer of experts; twice under `all_to_all`"},
    {"step_overhead", &Framework::step_overhead, "", "The time in each step for data, logging and the gradients' norm"},
    {"loss_bytes", {&Framework::loss_bytes, 0, 100}, "", "The memory for each logit, at the loss's peak"},
    {"fragmentation", {&Framework::fragmentation, 0, 10}, "",
     "The allocator's slack, over the activations, the loss and the buffers"},
    {"portable_attention", &Framework::portable_attention, "", "Whether attention is FlashAttention-2"},
    {"recomputes_products", &Framework::recomputes_products, "", "Whether `selective` drops every other product"},
    {"fused_loss", &Framework::fused_loss, "", "Whether the loss is one kernel"},
    {"splits_sends", &Framework::splits_sends, "",
     "Whether each GPU of a tensor group sends only a share to the next stage, even without `sequence_parallel`"},
    {"keeps_gathered_inputs", &Framework::keeps_gathered_inputs, "",
     "Whether `sequence_parallel` keeps each product's gathered input for the backward pass"},
    {"fsdp2", &Framework::fsdp2, "",
     "Whether `fsdp` and `hsdp` are FSDP2: shards are the master weights, gradients are reduced by a mean, and a pipeline's stages stay whole"},
    {"flash_attention", truth(), "", "The default of `training.flash_attention`"},
    {"gradient_dtype", one_of(training_type_names), "", "The default of `training.gradient_dtype`"},
    {"ring_attention", truth(), "", "The default of `training.ring_attention`"},
    {"expert_dispatch", one_of(dispatch_names), "", "The default of `training.expert_dispatch`"},
    {"overlap", mapping(overlap), "", "The default of `training.overlap`"},
}};

const KeysOf<Training> overlap{"overlap", {
    {"tensor", &Training::overlaps_tensor, "`false`",
     "Whether sequence parallelism's collectives run beside their products"},
    {"expert", &Training::overlaps_experts, "`true` under `dualpipe`",
     "Whether dispatch and combine run beside other compute"},
    {"data", &Training::overlaps_data, "`true`",
     "Whether weights are gathered beside the forward pass, and gradients reduced beside the backward pass"},
    {"pipeline", &Training::overlaps_pipeline, "`false`", "Whether a stage goes on while it sends"},
}};

const KeyTable tflops{"tflops", {
    {"fp32", quantity(), "", "The dense peak in fp32, in TFLOP/s"},
    {"bf16", quantity(), "", "The dense peak in bf16, in TFLOP/s"},
    {"fp8", quantity(), "", "The dense peak in fp8, in TFLOP/s"},
}};
// clang-format on

}  // namespace collsim::keys
