#include "configs/keys/keys.hpp"
#include "sim/studies/plan/plan.hpp"

namespace collsim::keys {

using namespace value_types;

// clang-format off
const KeyTable range{"range", {
    {"from", quantity(), Key::required, "The first value"},
    {"to", quantity(), Key::required, "The bound on the last"},
    {"step", quantity(), "", "Added to each"},
    {"times", quantity(), "", "Multiplies each instead"},
    {"bisect", truth(), "", "Whether `plan` only seeks the least value that is fast enough"},
}};

const KeyTable named_value{"named_value", {
    {"named", anything(), Key::required, "Values, shown by their names"},
}};

const KeyTable plan{"plan", {
    {"minimize", one_of(aim_names), "`cost`",
     "The aim. Of equals, the faster wins, then the cheaper"},
    {"minimise", one_of(aim_names), "", "The same"},
    {"time_below", quantity(), "", "A limit on the median time"},
    {"p99_below", quantity(), "", "A limit on the 99th percentile"},
    {"tokens", quantity(), "", "To train on, as `2T`"},
    {"finish_within", quantity(), "", "A limit on the time for those or for the `campaign`, as `30 days`"},
    {"confidence", quantity(), "the mean", "With which a campaign must keep that limit, as `90%`"},
    {"run_cost_below", quantity(), "", "A limit on the cost of that time"},
    {"tokens_per_s_above", quantity(), "", "A least rate of training"},
    {"cost_below", quantity(), "", "A limit on the bill, as `$50M`"},
    {"network_cost_below", quantity(), "", "A limit on its network"},
    {"power_below", quantity(), "", "A limit on its power, as `2 MW`"},
}};

const KeyTable campaign{"campaign", {
    {"tokens", quantity(), "", "To train on, as `15T`"},
    {"steps", quantity(), "", "In their place: runs of the workload"},
    {"mtbf", preset("mtbf/") | mapping(mtbf), "nothing fails", "The mean time between failures of one part, or published rates"},
    {"detect", quantity(), "0", "From a failure until it is noticed"},
    {"restart", quantity(), "0", "From then until the job works again"},
    {"checkpoint", mapping(checkpoint), "none", "See below"},
    {"repair", quantity(), "at once", "How long a failed node is away"},
    {"spares", quantity(), "0", "Nodes beside the cluster's, or a share of them, as `2%`. They are on the bill"},
}};

const KeyTable mtbf{"mtbf", {
    {"preset", preset("mtbf/"), "none", "Rates to start from"},
    {"gpu", quantity(), "never", "Of each of the job's GPUs"},
    {"node", quantity(), "never", "Of each of its nodes, from any other cause"},
    {"nic", quantity(), "never", "Of each of their NICs"},
    {"link", quantity(), "never", "Of each network cable"},
    {"switch", quantity(), "never", "Of each network switch"},
}};

const KeyTable checkpoint{"checkpoint", {
    {"cost", quantity(), "", "The time to write one"},
    {"bandwidth", quantity(), "", "In its place: the storage's, which takes 14 bytes a parameter"},
    {"every", quantity(), "`auto`", "The work between two"},
    {"asynchronous", truth(), "`false`", "Whether work goes on while it is written"},
    {"stall", quantity(), "a GPU's share at 20 GB/s, or 0", "For which an asynchronous one still stops the job"},
}};

const KeyTable price_list{"price_list", {
    {"file", text(), "", "Of prices in this same form, relative to the scenario"},
    {"gpus", by_name(quantity() | mapping(price)), "",
     "A GPU of each model, as `{h100: 28000}`"},
    {"gpu", quantity() | mapping(price), "", "A GPU of no model"},
    {"node", quantity() | mapping(price), "",
     "A node. In an explicit cluster of `gpus`, each is one"},
    {"rack_nvlink", quantity() | mapping(price), "",
     "A GPU in an NVLink domain of several nodes"},
    {"switch", quantity() | mapping(price), "", "A network switch"},
    {"sharp", quantity() | mapping(price), "", "One that reduces, on top of that"},
    {"cable", quantity() | mapping(price), "", "A network cable"},
    {"nic", quantity() | mapping(price), "", "An end of one in a node"},
    {"switch_port", quantity() | mapping(price), "", "An end of one in a switch"},
    {"optic", quantity() | mapping(price), "", "An end of one"},
    {"speed", quantity(), "",
     "At which `nic`, `switch_port` and `optic` are priced. Others scale with their own bandwidth"},
    {"lifetime", quantity(), "", "Over which a [campaign](campaigns.md#money) writes the hardware off"},
    {"electricity", quantity(), "", "A kWh"},
    {"pue", quantity(), "", "The site's power over the hardware's"},
    {"gpu_hour", quantity(), "", "Rent, in place of the write-off and the electricity"},
}};

const KeyTable price{"price", {
    {"cost", quantity(), "", "In dollars"},
    {"power", quantity(), "", "As `700 W`"},
}};
// clang-format on

}  // namespace collsim::keys
