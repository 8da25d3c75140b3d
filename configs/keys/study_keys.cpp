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
    {"finish_within", quantity(), "", "A limit on the time for those, as `30 days`"},
    {"tokens_per_s_above", quantity(), "", "A least rate of training"},
    {"cost_below", quantity(), "", "A limit on the bill, as `$50M`"},
    {"network_cost_below", quantity(), "", "A limit on its network"},
    {"power_below", quantity(), "", "A limit on its power, as `2 MW`"},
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
}};

const KeyTable price{"price", {
    {"cost", quantity(), "", "In dollars"},
    {"power", quantity(), "", "As `700 W`"},
}};
// clang-format on

}  // namespace collsim::keys
