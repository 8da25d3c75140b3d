#include "configs/keys/keys.hpp"
#include "sim/studies/fleet/scheduler.hpp"
#include "sim/studies/plan/plan.hpp"

namespace collsim::keys {

using namespace value_types;

// clang-format off
const KeyTable range{"range", {
    {"from", quantity(), Key::required, "The first value"},
    {"to", quantity(), Key::required, "The bound on the last"},
    {"step", quantity(), "", "Added to each value to give the next"},
    {"times", quantity(), "", "Multiplies each value to give the next, in place of `step`"},
    {"bisect", truth(), "", "Whether `plan` leaves out the values that cannot win"},
}};

const KeyTable named_value{"named_value", {
    {"named", anything(), Key::required, "Values, shown by their names"},
}};

const KeyTable each_failure{"each_failure", {
    {"each", several(one_of(failing_parts)), Key::required, "The kinds of part that fail, one at a time"},
}};

const KeyTable plan{"plan", {
    {"minimize", one_of(aim_names), "`cost`", "The aim. Of equals, the faster wins, then the cheaper"},
    {"minimise", one_of(aim_names), "", "Another spelling of `minimize`"},
    {"time_below", quantity(), "", "A limit on the median time"},
    {"p99_below", quantity(), "", "A limit on the 99th percentile"},
    {"tokens", quantity(), "", "How many tokens to train on, as `2T`"},
    {"finish_within", quantity(), "", "A limit on the time to train on `tokens`, or on the `campaign`, as `30 days`"},
    {"confidence", quantity(), "the mean", "The chance with which a campaign must end by `finish_within`, as `90%`"},
    {"run_cost_below", quantity(), "", "A limit on the cost of training on `tokens`, or of the `campaign`"},
    {"tokens_per_s_above", quantity(), "", "A least rate of training"},
    {"cost_below", quantity(), "", "A limit on the bill, as `$50M`"},
    {"network_cost_below", quantity(), "", "A limit on the network's part of the bill"},
    {"power_below", quantity(), "", "A limit on the cluster's power, as `2 MW`"},
    {"wait_below", quantity(), "", "A limit on the mean wait of a [fleet](fleets.md)'s jobs, as `2 h`"},
    {"p90_wait_below", quantity(), "", "A limit on the wait that nine jobs in ten stay within"},
    {"goodput_above", quantity(), "", "A least goodput of the fleet or the campaign, as `70%`"},
}};

const KeyTable campaign{"campaign", {
    {"tokens", quantity(), "", "How many tokens to train on, as `15T`"},
    {"steps", quantity(), "", "How many times the workload runs, in place of `tokens`"},
    {"mtbf", preset("mtbf/") | mapping(mtbf), "nothing fails",
     "The mean time between failures of one part, or published rates"},
    {"outages", text(), "none", "A table of [when which node was down](campaigns.md#failures)"},
    {"detect", quantity(), "0", "The time from a failure until it is noticed"},
    {"restart", quantity(), "0", "The time from noticing a failure until the job works again"},
    {"checkpoint", mapping(checkpoint), "none", "How checkpoints are written, and how often"},
    {"repair", quantity(), "at once", "How long a failed node is away"},
    {"spares", quantity(), "0", "Nodes beside the cluster's, or a share of them, as `2%`. They are on the bill"},
}};

const KeyTable fleet{"fleet", {
    {"jobs", text() | several(mapping(fleet_job)), Key::required, "A [file of jobs](fleets.md#jobs-from-a-file), or a [mix](fleets.md#a-mix-of-jobs)"},
    {"duration", quantity(), "", "For how long jobs with `per_day` arrive, as `180 days`"},
    {"scheduler", one_of(backfill_names), "`conservative`", "[Which job may overtake](fleets.md#scheduling)"},
    {"placement", one_of(node_rule_names), "`tree`", "[Which nodes it gets](fleets.md#scheduling)"},
}};

const KeyTable fleet_job{"fleet_job", {
    {"name", quantity(), "`job0`, `job1` and so on", "Jobs of one name are counted together"},
    {"gpus", quantity(), "", "How many GPUs each takes"},
    {"nodes", quantity(), "", "How many whole nodes, in place of `gpus`"},
    {"segment", quantity(), "none", "Its nodes come in pieces of this many, each within as few blocks as can hold it"},
    {"duration", quantity() | mapping(distribution), Key::required,
     "Its time when it is alone, healthy and best placed, or a [distribution](scenario.md#distributions) of that"},
    {"step_time", quantity(), "that on this cluster",
     "The workload's step for which `duration` holds. With it, a design on which the step is slower makes the job longer"},
    {"limit", quantity(), "its duration", "The time that the scheduler expects. No duration is drawn longer"},
    {"submit", quantity(), "0", "When it is submitted, or when its kind begins to arrive"},
    {"per_day", quantity(), "just one", "How many arrive in a day, at random"},
    {"training", mapping(training), "none", "Its [training step](training.md). With this or one of the next two, its place sets its speed"},
    {"steps", several(mapping(step) | mapping(trace) | mapping(step_table)), "none", "Its [compute and collectives](steps.md), or a trace"},
    {"collective", mapping(collective), "none", "One collective, again and again"},
}};

const KeyTable mtbf{"mtbf", {
    {"preset", preset("mtbf/"), "none", "Rates to start from"},
    {"gpu", quantity(), "never", "The mean time between failures of one of the job's GPUs"},
    {"node", quantity(), "never",
     "The mean time between failures of one of the job's nodes, from causes that no other key counts"},
    {"nic", quantity(), "never", "The mean time between failures of one NIC of the job's nodes"},
    {"link", quantity(), "never", "The mean time between failures of one network cable"},
    {"switch", quantity(), "never", "The mean time between failures of one network switch"},
}};

const KeyTable checkpoint{"checkpoint", {
    {"cost", quantity(), "", "The time to write a checkpoint"},
    {"bandwidth", quantity(), "", "The storage's rate, in place of `cost`. A checkpoint has 14 bytes a parameter"},
    {"every", quantity(), "`auto`", "The work between two checkpoints"},
    {"asynchronous", truth(), "`false`", "Whether work goes on while it is written"},
    {"stall", quantity(), "a GPU's share at 20 GB/s, or 0", "How long an asynchronous checkpoint still stops the job"},
}};

const KeyTable price_list{"price_list", {
    {"file", text(), "", "A file of prices with these keys, relative to the scenario"},
    {"gpus", by_name(quantity() | mapping(price)), "", "A GPU of each model, as `{h100: 28000}`"},
    {"switches", by_name(quantity() | mapping(price)), "", "A whole [switch of each model](clusters.md#switches-and-nics), with its ports and SHARP"},
    {"nics", by_name(quantity() | mapping(price)), "", "A NIC of each model"},
    {"gpu", quantity() | mapping(price), "", "A GPU of no model"},
    {"node", quantity() | mapping(price), "", "A node. In an explicit cluster of `gpus`, each is one"},
    {"rack_nvlink", quantity() | mapping(price), "", "A GPU in an NVLink domain of several nodes"},
    {"switch", quantity() | mapping(price), "", "A network switch"},
    {"sharp", quantity() | mapping(price), "", "What a switch that reduces costs on top of `switch`"},
    {"cable", quantity() | mapping(price), "", "A network cable"},
    {"nic", quantity() | mapping(price), "", "A network cable's end in a node"},
    {"switch_port", quantity() | mapping(price), "", "A network cable's end in a switch"},
    {"optic", quantity() | mapping(price), "", "A transceiver, at each end of a network cable"},
    {"ethernet", mapping(ethernet_prices), "",
     "`switch` and `switch_port` where the transport is not InfiniBand. Your own general prices replace the shipped ones here too"},
    {"speed", quantity(), "",
     "The rate at which `nic`, `switch_port` and `optic` are priced. Others scale with their own bandwidth"},
    {"lifetime", quantity(), "", "The time over which a [campaign](campaigns.md#money) writes the hardware off"},
    {"electricity", quantity(), "", "The price of a kWh"},
    {"pue", quantity(), "", "The site's power over the hardware's"},
    {"gpu_hour", quantity(), "", "Rent, in place of the write-off and the electricity"},
}};

const KeyTable ethernet_prices{"ethernet_prices", {
    {"switch", quantity() | mapping(price), "", "An Ethernet switch"},
    {"switch_port", quantity() | mapping(price), "", "A network cable's end in one"},
}};

const KeyTable price{"price", {
    {"cost", quantity(), "", "The part's price, in dollars"},
    {"power", quantity(), "", "The power that the part draws, as `700 W`"},
}};
// clang-format on

}  // namespace collsim::keys
