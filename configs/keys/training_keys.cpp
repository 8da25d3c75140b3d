#include "configs/keys/keys.hpp"
#include "sim/workloads/training/facts.hpp"

namespace collsim::keys {

using namespace value_types;

// clang-format off
const KeyTable training{"training", {
    {"model", text() | preset("models/") | mapping(model), Key::required,
     "A [mapping](#models), a Hugging Face `config.json`, or a preset"},
    {"sequence_length", quantity(), Key::required, "In tokens"},
    {"global_batch", quantity(), Key::required, "In sequences"},
    {"micro_batch", quantity(), "1", "Sequences. Times `data`, it divides `global_batch`"},
    {"parallelism", one_of(auto_name) | mapping(parallelism), "data alone", "See below, and [the search](#choosing-a-layout)"},
    {"framework", preset("frameworks/") | mapping(framework), "none", "[The software](#frameworks)"},
    {"schedule", one_of(schedule_names), "`1f1b`", "Of the pipeline"},
    {"interleave", quantity(), "1", "Chunks of layers on each pipeline stage"},
    {"stage_layers", parts(), "even",
     "The layers of each of the `pipeline` × `interleave` chunks, in the model's order"},
    {"dtype", one_of(training_type_names), "`bf16`",
     "In `fp8` the weights are multiplied at that rate, and everything is stored and sent in `bf16`"},
    {"gradient_dtype", one_of(training_type_names), "as stored",
     "The type in which gradients are kept and reduced"},
    {"recompute", one_of(recompute_names) | one_of(auto_name), "`none`",
     "`selective` drops the attention scores, which `flash_attention` never keeps, and under PyTorch also every other product"},
    {"sequence_parallel", truth(), "`false`",
     "Whether a tensor group also splits what lies between its products"},
    {"flash_attention", truth(), "`false`", "Whether attention is one fused kernel"},
    {"sharding", one_of(sharding_names) | one_of(auto_name), "`none`", "What the data-parallel replicas split"},
    {"shard_size", quantity(), "those in one NVLink domain", "How many replicas split the weights under `hsdp`"},
    {"ring_attention", truth(), "the framework's", "Whether keys and values travel beside the attention"},
    {"expert_dispatch", one_of(dispatch_names), "the framework's", "How tokens reach their experts"},
    {"overlap", mapping(overlap), "the framework's", "`{tensor: true, expert: true}`: what runs beside compute"},
    {"bucket_size", quantity(), "25 MiB",
     "A bucket takes whole layers until its gradients reach this"},
    {"expert_imbalance", quantity(), "1",
     "The tokens of each expert group's busiest GPU, over the mean. The others share the rest evenly"},
    {"gpu", preset("compute/") | mapping(compute), "the cluster's",
     "[Figures](#compute) to change, or a GPU model"},
    {"layer_times", mapping(layer_time), "modelled",
     "`{forward: 4 ms, backward: 8 ms}`: one GPU's measured compute for a mean layer and one micro-batch, without communication or recomputation"},
    {"stage_times", several(mapping(layer_time)), "modelled", "A list of the same, for each whole chunk in the model's order, with its recomputation"},
    {"optimizer_time", quantity(), "modelled", "From the last gradient to the end of the step"},
    {"sequence_spread", quantity(), "0",
     "The standard deviation of a micro-batch's work over its mean, as uneven sequences cause. Each is drawn once, log-normally, for up to 32 replicas"},
    {"compute_factor", quantity(), "1", "Multiplies all compute. [`calibrate --step-time`](#fitting-to-a-measured-step) sets it"},
}};

const KeyTable parallelism{"parallelism", {
    {"tensor", quantity(), "1", "GPUs that split each product"},
    {"context", quantity(), "1", "GPUs that split each sequence"},
    {"pipeline", quantity(), "1", "Stages"},
    {"data", quantity(), "what fills the GPUs", "Replicas"},
    {"expert", quantity(), "1", "Ways in which a stage's experts are shared out"},
    {"expert_tensor", quantity(), "`tensor`", "GPUs that split each expert. Times `expert`, it divides the GPUs of a stage"},
    {"order", several(one_of(axis_names)), "as listed here", "The axes, nearest GPUs first"},
    {"rest", one_of(auto_name), "", "Leaves every key that is not written to the search"},
}};

const KeyTable layer_time{"layer_time", {
    {"forward", quantity(), Key::required, "Of one layer"},
    {"backward", quantity(), "twice `forward`", "Of one layer"},
}};

const KeyTable model{"model", {
    {"preset", preset("models/"), "none", "A model to start from"},
    {"layers", quantity(), "", "Transformer layers"},
    {"hidden", quantity(), "", "The width between layers"},
    {"heads", quantity(), "", "Of attention"},
    {"vocabulary", quantity(), "", "Tokens that it knows"},
    {"kv_heads", quantity(), "`heads`", "Heads of keys and values"},
    {"head_size", quantity(), "`hidden` / `heads`", "The width of one"},
    {"latent_attention", mapping(latent), "none",
     "`{query, key_value, rope}`: the widths of DeepSeek's compressed attention"},
    {"ffn", quantity(), "4 × `hidden`", "The width within a feed-forward block"},
    {"gated", truth(), "`false`", "Whether that has a gate"},
    {"dropout", truth(), "`true` unless `gated`", "Whether masks are drawn and kept"},
    {"tied_embeddings", truth(), "`false`", "Whether input and output share their weights"},
    {"experts", quantity(), "none", "Routed experts in a layer"},
    {"experts_per_token", quantity(), "", "Required with `experts`"},
    {"expert_ffn", quantity(), "`ffn`", "The width within an expert"},
    {"shared_experts", quantity(), "0", "Experts that every token visits"},
    {"dense_layers", quantity(), "0", "Layers without experts, which come first"},
    {"nodes_per_token", quantity(), "any number", "The most NVLink domains that `deepep` sends one token to"},
    {"mtp_layers", quantity(), "0", "Modules of multi-token prediction, on the last stage"},
}};

const KeyTable latent{"latent", {
    {"query", quantity(), Key::required, "The compressed query's width, or 0"},
    {"key_value", quantity(), Key::required, "The compressed keys' and values' width"},
    {"rope", quantity(), Key::required, "A head's rotary width"},
}};

const KeyTable compute{"compute", {
    {"like", preset("compute/"), "", "The GPU model that gives the rest"},
    {"tflops", mapping(tflops), "",
     "Dense peaks for `fp32`, `bf16` and `fp8`, as on the data sheet"},
    {"multiprocessors", quantity(), "", "As on the data sheet"},
    {"memory", quantity(), "", "As on the data sheet"},
    {"memory_bandwidth", quantity(), "", "As on the data sheet"},
    {"matrix_efficiency", quantity(), "", "The share of the peak that large products reach"},
    {"fp8_efficiency", quantity(), "", "What is left of that share in fp8"},
    {"attention_efficiency", quantity(), "",
     "The rate of the GPU's own attention kernel, as a share of large products'"},
    {"portable_attention_efficiency", quantity(), "", "The same for FlashAttention-2"},
    {"variation", quantity(), "", "The standard deviation of GPUs' times, over their mean"},
    {"power", quantity(), "", "As on the data sheet"},
    {"power_limit", quantity(), "", "A lower cap, which slows the arithmetic"},
    {"power_exponent", quantity(), "", "The clock goes as the cap to this power"},
    {"memory_efficiency", quantity(), "", "The share of the memory's bandwidth that kernels reach"},
    {"launch", quantity(), "", "A kernel's fixed cost"},
}};

const KeyTable framework{"framework", {
    {"like", preset("frameworks/"), "", "The preset that gives the rest"},
    {"elementwise_traffic", quantity(), "", "The bytes and kernels of norms, activations and residuals, over those of fused ones"},
    {"cast_traffic", quantity(), "", "The same for casts to fp8"},
    {"overlap_slowdown", quantity(), "", "The share of an overlapped collective's time that compute loses"},
    {"host_time", quantity(), "", "To issue a kernel. A layer takes no less than the sum"},
    {"routing_time", quantity(), "", "For which the GPU waits on the host in each pass of a layer of experts; twice under `all_to_all`"},
    {"step_overhead", quantity(), "", "Data, logging and the gradients' norm"},
    {"portable_attention", truth(), "", "Whether attention is FlashAttention-2"},
    {"recomputes_products", truth(), "", "Whether `selective` drops every other product"},
    {"fused_loss", truth(), "", "Whether the loss is one kernel"},
    {"ring_attention", truth(), "", "The default of that key"},
    {"expert_dispatch", one_of(dispatch_names), "", "The same"},
    {"overlap", mapping(overlap), "", "The same"},
}};

const KeyTable overlap{"overlap", {
    {"tensor", truth(), "`false`", "Whether sequence parallelism's collectives run beside their products"},
    {"expert", truth(), "`true` under `dualpipe`", "Whether dispatch and combine run beside other compute"},
}};

const KeyTable tflops{"tflops", {
    {"fp32", quantity(), "", "In TFLOP/s"},
    {"bf16", quantity(), "", "In TFLOP/s"},
    {"fp8", quantity(), "", "In TFLOP/s"},
}};
// clang-format on

}  // namespace collsim::keys
