#include "configs/keys/keys.hpp"
#include "configs/values/names.hpp"
#include "sim/engine/faults.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim::keys {

using namespace value_types;

// clang-format off
const KeyTable scenario{"scenario", {
    {"version", quantity(), "1", "The version of this format, which is 1"},
    {"cluster", text() | mapping(cluster), Key::required,
     "A [cluster](#clusters), or a file with a `cluster:` of its own. The path is relative to the file that names it, and that file's other keys are ignored"},
    {"library", one_of(library_names) | mapping(library), "`nccl` where the node names a GPU model",
     "[Wire time and latency alone](ideal.md), or [what NCCL does and costs](nccl.md), whose settings a mapping holds"},
    {"collective", mapping(collective), "",
     "One [collective](#collective). A scenario has this workload or one of the next five"},
    {"flows", several(mapping(flow)), "", "Raw [traffic](#flows)"},
    {"steps", several(mapping(step) | mapping(trace) | mapping(step_table)), "",
     "[Compute and collectives](steps.md), or [a trace](own-workloads.md#chakra-traces)"},
    {"training", mapping(training), "", "A [training step](training.md)"},
    {"jobs", several(mapping(job)), "", "[Workloads that share the fabric](steps.md#jobs)"},
    {"fleet", mapping(fleet), "", "[Jobs that come and go over months](fleets.md)"},
    {"iterations", quantity(), "1", "How many times `steps`, `training` or `jobs` run in a row"},
    {"faults", several(mapping(fault)), "none", "[What is wrong](#faults) with GPUs, links and switches"},
    {"seed", quantity(), "1", "Decides every random draw; 0 to 2^64 - 1"},
    {"trials", quantity(), "1", "Runs, each with its own draws and ECMP hashes"},
    {"campaign", mapping(campaign), "none", "[The whole run](campaigns.md), with failures, checkpoints and cost"},
    {"sweep", by_name(anything() | mapping(range) | mapping(named_value) | mapping(each_failure)), "none",
     "[What varies](sweeps.md#what-varies), for `sweep` and `plan`"},
    {"plan", mapping(plan), "none", "[The goal](sweeps.md#plans), for `plan`"},
    {"prices", text() | mapping(price_list), "illustrative",
     "[Prices for the bill](sweeps.md#prices), or a file of them"},
}};

const KeysOf<Collective> collective{"collective", {
    {"op", one_of(operation_names), Key::required, "What it does; in `send_recv`, each rank sends to the next"},
    {"algorithm", text() | list() | one_of(algorithm_names) | mapping(algorithm_file), "`auto`",
     "[An MSCCL file](own-workloads.md#msccl-algorithms), or one that [the ideal library](ideal.md#algorithms) or [NCCL](nccl.md#algorithms) has for `op`. A list, or `^` and a list, narrows what `auto` chooses from"},
    {"size", quantity(), "",
     "As in nccl-tests, the larger of a rank's input and output. It rounds down to whole elements, with a warning"},
    {"shape", parts(), "", "A rank's input tensor, as `[1, 1, 32, 128]`"},
    {"dim", quantity(), "0",
     "The dimension of the tensor to split or join along; negative counts from the end. A split one must divide by the number of ranks"},
    {"dtype", {&Collective::type, one_of(data_type_names), read_data_type}, "`fp32`",
     "The elements' type. Names such as `half` and `bfloat16` work too"},
    {"reduction", {&Collective::reduction, one_of(reduction_names), read_reduction}, "`sum`",
     "How elements combine. `avg` works too"},
    {"ranks", parts(), "`all`",
     "The GPUs that take part, in order and once each: numbers, names, nodes' names or ranges"},
    {"root", quantity(), "0", "The root's position in `ranks`"},
    {"chunk_size", quantity(), "none", "Cuts each message into pieces of this size, each forwarded as it arrives"},
    {"iterations", quantity(), "1", "How many times it runs in a row"},
    {"data", text() | one_of(input_names) | list() | mapping(drawn_data), "`random`",
     "One list of values for each rank, [a file or a distribution](numerics.md#your-own-numbers), or how to make them; `sequential` is 0, 1, 2, ... on every rank"},
    {"accumulator", one_of(accumulator_names), "`dtype`", "In what a GPU or a switch adds up all that meets there. What it sends on is rounded to `dtype`"},
}};

const KeyTable drawn_data{"drawn_data", {
    {"distribution", one_of(data_distribution_names), Key::required, "From which each element is drawn, as `seed` decides"},
    {"mean", quantity(), "0", "Of `normal`"},
    {"stddev", quantity(), "1", "Of `normal`"},
    {"min", quantity(), "0", "Of `uniform`"},
    {"max", quantity(), "1", "Of `uniform`"},
}};

const KeyTable algorithm_file{"algorithm_file", {
    {"msccl", anything(), Key::required, "An MSCCL XML file"},
}};

const KeyTable flow{"flow", {
    {"from", quantity(), Key::required, "The GPU that sends, by name or number"},
    {"to", quantity(), Key::required, "The GPU that receives, by name or number"},
    {"size", quantity(), Key::required, "The bytes that the flow carries"},
    {"start", quantity(), "0", "When the flow leaves"},
}};

const KeyTable step{"step", {
    {"name", quantity(), "`compute`, or the collective's `op`", "What `after` and the result call this step"},
    {"compute", quantity(), "", "A time. A step has this key or one of the next two"},
    {"collective", mapping(collective), "", "A [collective](scenario.md#collective) without `ranks`"},
    {"steps", several(mapping(step)), "", "A block of steps"},
    {"after", parts(), "the step before",
     "Names, each meaning the latest run of that step; `[]` for none. In a block with `repeat`, its own name or a later one means the round before"},
    {"repeat", quantity(), "1", "How many times the step runs in a row"},
    {"ranks", parts(), "all", "The GPUs that take part"},
    {"groups", list() | mapping(group), "one of all `ranks`",
     "`{size, stride}` cuts the ranks into groups whose members are `stride` apart. A list, as `[0-7, 8-15]`, names groups of one size. Each runs the collective on its own"},
}};

const KeyTable group{"group", {
    {"size", quantity(), Key::required, "The ranks in each group"},
    {"stride", quantity(), "1", "How far apart a group's ranks are"},
}};

const KeyTable trace{"trace", {
    {"chakra", text() | list(), Key::required, "What comes before `.RANK.et`, or one rank's file"},
    {"ranks", parts(), "the first GPUs, one a file; for one file, all", "The GPU of each rank"},
    {"gpu", preset("compute/") | mapping(compute), "the cluster's",
     "Times compute that has no duration: [figures](training.md#compute) to change, or a model"},
}};

const KeyTable step_table{"step_table", {
    {"table", text(), Key::required, "Rows of `rank,name,op,amount,group,after`, under that header"},
    {"groups", several(parts()), "none", "The ranks of each group, which the rows number from 0. A sender comes first"},
    {"recorded_steps", quantity(), "1", "The training steps in the table, which `step_time_s` divides by"},
    {"factor", quantity(), "1", "Multiplies every amount"},
    {"size_factor", quantity(), "1", "Multiplies the calls' sizes as well"},
    {"even", truth(), "`false`", "Whether each piece of a rank's compute takes the mean of those with its name"},
}};

const KeyTable job{"job", {
    {"name", quantity(), "`job0`, `job1` and so on", "What the result calls this job"},
    {"gpus", quantity(), "", "How many GPUs it takes. A job has this key or one of the next two"},
    {"nodes", quantity(), "", "How many whole nodes it takes"},
    {"ranks", parts(), "", "A list of the cluster's GPUs. Lists are set aside first"},
    {"placement", one_of(placement_names), "`packed`",
     "The first that are free, evenly spaced nodes, or any, as `seed` decides"},
    {"collective", mapping(collective), "", "Its workload is this or one of the next two, in which ranks count from 0"},
    {"steps", several(mapping(step) | mapping(trace) | mapping(step_table)), "", "The job's [compute and collectives](steps.md), or a trace"},
    {"training", mapping(training), "", "The job's [training step](training.md)"},
}};

const KeysOf<RankFault> rank_fault{"", {
    {"delay", quantity() | mapping(distribution), "0",
     "A rank or node joins each iteration this late: a time or a [distribution](#distributions). With `never`, the run ends with exit status 1 and names it"},
    {"slowdown", quantity() | mapping(factor), "1",
     "Its compute and reductions take this many times as long. Under `ideal`, reductions take time only with a `reduce_bandwidth`. Under `nccl`, the connections that it reduces or sends to be reduced run that much slower. A distribution of factors, as `{min: 1, max: 1.5}`, is drawn for each GPU in each trial"},
    {"pause", quantity() | mapping(distribution), "0",
     "It stops for this long, a time or a distribution: at `start`, and then once `every` period for `duration`. What it has on the wire goes on, but it starts nothing new"},
    {"at_random", truth(), "`false`",
     "Whether each GPU's pause falls anywhere in its period, and not at the beginning"},
}};

const KeysOf<LinkFault> link_fault{"", {
    {"bandwidth", quantity(), "100%",
     "What is left of a link, NIC or switch: a share, or a rate of at most the nominal one"},
    {"latency", &LinkFault::latency, "0", "Added to the link's own latency"},
    {"jitter", &LinkFault::jitter, "0", "Added to the link's own jitter"},
    {"loss", quantity(), "0", "The share of its packets that are [lost](congestion.md#lossy-links), as `0.1%`"},
    {"bit_error_rate", quantity(), "0", "The share of its bits that are wrong, in place of `loss`"},
    {"down", truth(), "`false`",
     "Traffic moves to another route, or waits for this one. Bytes already sent are kept. A SHARP collective that loses a switch starts again on new trees, if there can be any"},
    {"reroute_delay", &LinkFault::reroute_delay, "0", "How long traffic takes to move off a link that is down"},
    {"one_way", truth(), "`false`", "Only from a link's first end to its second, or out of a NIC"},
    {"cables", quantity(), "1", "How many of a link's parallel cables, or `all`"},
}};

const KeysOf<Window> fault_window{"", {
    {"start", &Window::start, "0", "When the fault begins"},
    {"duration", &Window::duration, "for ever", "How long the fault holds"},
    {"every", quantity(), "never", "It repeats with this period, longer than `duration` or `pause` and at least 1 us"},
}};

const KeyTable bit_flip{"", {
    {"flip_bit", quantity(), "", "The bit that [flips](numerics.md#silent-corruption), from 0 for the lowest"},
    {"element", quantity(), "0", "In which element: of a rank's input, or for a link or a switch of the whole tensor"},
}};

const KeyTable fault{"fault", {
    {"rank", parts() | mapping(drawn_subject), "",
     "A GPU's number in the cluster or its name; a range or list of them; or `all`"},
    {"node", parts() | mapping(drawn_subject), "", "A node's name or number, or a range or list: all of its GPUs"},
    {"link", parts(), "", "The two ends of a cable: `[g3, leaf]`"},
    {"nic", parts(), "", "A NIC's cable, as `node3.nic2`; or a range or list of them"},
    {"switch", parts(), "", "All the cables of a switch"},
    {"pcie", parts(), "",
     "The [PCIe link](clusters.md#pcie) of a GPU or NIC, as `node3.gpu2`; or a range or list of them"},
    {"traffic", mapping(traffic), "",
     "`{from: 0-7, to: 8-15}`: other users' flows, between GPUs at equal positions, or between one and many. They share links fairly, each up to `bandwidth` if that is given"},
}, {&rank_fault, &link_fault, &fault_window, &bit_flip}};

const KeyTable drawn_subject{"drawn_subject", {
    {"count", quantity(), "", "How many ranks or nodes, drawn anew in each trial"},
    {"fraction", quantity(), "", "The share of the ranks or nodes, drawn anew in each trial"},
}};

const KeyTable traffic{"traffic", {
    {"from", parts(), Key::required, "The senders"},
    {"to", parts(), Key::required, "The receivers"},
}};

const KeyTable factor{"factor", {
    {"distribution", one_of(distribution_names), "`uniform` with `max`, else `normal`",
     "The shape of the distribution"},
    {"mean", quantity(), "", "The mean factor"},
    {"stddev", quantity(), "", "The standard deviation of the factor"},
    {"min", quantity(), "1", "The least factor"},
    {"max", quantity(), "", "The greatest factor"},
    {"tail_index", quantity(), "", "The shape parameter of `pareto`"},
}};
// clang-format on

}  // namespace collsim::keys
