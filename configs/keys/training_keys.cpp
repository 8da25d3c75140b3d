#include "configs/keys/keys.hpp"

namespace collsim::keys {

using namespace value_types;

// clang-format off
const KeyTable training{"training", {
    {"model", preset("models/") | mapping(model), Key::required, "A [mapping](#models), or a preset"},
    {"sequence_length", quantity(), Key::required, "In tokens"},
    {"global_batch", quantity(), Key::required, "In sequences"},
    {"micro_batch", quantity(), "1", "Sequences. Times `data`, it divides `global_batch`"},
    {"parallelism", mapping(parallelism), "data alone", "See below"},
    {"interleave", quantity(), "1", "Chunks of layers on each pipeline stage"},
    {"stage_layers", parts(), "even",
     "The layers of each of the `pipeline` × `interleave` chunks, in the model's order"},
    {"dtype", one_of(training_type_names), "`bf16`",
     "In `fp8` the weights are multiplied at that rate, and everything is stored and sent in `bf16`"},
    {"gradient_dtype", one_of(training_type_names), "as stored",
     "The type in which gradients are kept and reduced"},
    {"recompute", one_of(recompute_names), "`none`",
     "`selective` drops the attention scores, which `flash_attention` never keeps"},
    {"sequence_parallel", truth(), "`false`",
     "Whether a tensor group also splits what lies between its products"},
    {"flash_attention", truth(), "`false`", "Whether attention is one fused kernel"},
    {"sharding", one_of(sharding_names), "`none`", "What the data-parallel replicas split"},
    {"bucket_size", quantity(), "25 MiB",
     "A bucket takes whole layers until its gradients reach this"},
    {"expert_imbalance", quantity(), "1",
     "The tokens of each expert group's busiest GPU, over the mean. The others share the rest evenly"},
    {"gpu", preset("compute/") | mapping(compute), "the cluster's",
     "[Figures](#compute) to change, or a GPU model"},
    {"layer_times", mapping(layer_time), "modelled",
     "`{forward: 4 ms, backward: 8 ms}`: one GPU's measured compute for a mean layer and one micro-batch, without communication or recomputation"},
}};

const KeyTable parallelism{"parallelism", {
    {"tensor", quantity(), "1", "GPUs that split each product"},
    {"context", quantity(), "1", "GPUs that split each sequence"},
    {"pipeline", quantity(), "1", "Stages"},
    {"data", quantity(), "what fills the GPUs", "Replicas"},
    {"expert", quantity(), "1", "Replicas that split the experts. It divides `data`"},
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
}};

const KeyTable latent{"latent", {
    {"query", quantity(), Key::required, "The compressed query's width"},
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
    {"attention_efficiency", quantity(), "",
     "Flash attention's rate, as a share of large products'"},
    {"memory_efficiency", quantity(), "", "The share of the memory's bandwidth that kernels reach"},
    {"launch", quantity(), "", "A kernel's fixed cost"},
}};

const KeyTable tflops{"tflops", {
    {"fp32", quantity(), "", "In TFLOP/s"},
    {"bf16", quantity(), "", "In TFLOP/s"},
    {"fp8", quantity(), "", "In TFLOP/s"},
}};
// clang-format on

}  // namespace collsim::keys
