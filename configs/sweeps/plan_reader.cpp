#include "configs/sweeps/plan_reader.hpp"

#include <fmt/core.h>

#include "configs/document/input_files.hpp"
#include "configs/document/yaml_node.hpp"
#include "configs/keys/keys.hpp"
#include "configs/readers/presets.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

double read_bound(const Field& field, Limit limit) {
  switch (limit) {
    case Limit::cost:
    case Limit::run_cost:
    case Limit::network_cost: return read_dollars(field).count;
    case Limit::power: return read_power(field).count;
    case Limit::tokens_per_s: return read_amount(field);
    case Limit::goodput: return read_fraction(field);
    default: return read_span(field).count();
  }
}

/// A file of prices names no other.
Words keys_of_a_price_file() {
  Words names = keys::price_list;
  std::erase(names, "file");
  return names;
}

/// A lone value is the cost.
void amend_price(const Field& field, bool shipped, Price& price) {
  const auto set_cost = [&](const Field& cost) {
    price.cost = read_dollars(cost);
    price.illustrative = shipped;
  };
  if (field.is_scalar()) return set_cost(field);
  const Section section{field, keys::price};
  if (const auto cost = section.find("cost")) set_cost(*cost);
  section.read("power", price.power, read_power);
}

/// A price that was given for another speed must still mean the same.
void restate_at(Bandwidth speed, Prices& prices) {
  const auto restate = [&](Price& price) {
    price.cost.count *= speed / prices.speed;
    price.power.count *= speed / prices.speed;
  };
  for (const Ware ware : {Ware::nic, Ware::switch_port, Ware::optic})
    restate(prices.wares.at(std::size_t(ware)));
  if (const auto port = prices.models.find("ethernet.switch_port"); port != prices.models.end())
    restate(port->second);
  prices.speed = speed;
}

void amend_model(const std::string& key, const Field& field, bool shipped, Prices& prices) {
  Price& price = prices.models[key];
  price.key = key;
  amend_price(field, shipped, price);
}

/// `kind` is also the folder of its presets.
void amend_models(const Section& list, const std::string& kind, bool shipped, Prices& prices) {
  const auto models = list.find(kind);
  if (!models) return;
  const Words names = preset_names(kind + '/');
  if (models->tree()->kind != YamlNode::Kind::mapping)
    models->must_be(
        "a mapping",
        fmt::format("for example, {}: {{{}: {{cost: 28000, power: 700 W}}}}", kind, names.front()));
  for (const auto& entry : models->tree()->entries) {
    const Field name{kind, scalar_tree(entry.key, entry.where), entry.where};
    amend_model(fmt::format("{}.{}", kind, names[read_position(name, names)]),
                {entry.key, entry.value, entry.value_location()}, shipped, prices);
  }
}

void amend_prices(const Section& list, bool shipped, Prices& prices) {
  if (const auto field = list.find("speed")) {
    const auto speed = read_bandwidth(*field);
    if (shipped) prices.speed = speed;
    restate_at(speed, prices);
  }
  for (std::size_t at = 0; at < ware_names.size(); ++at) {
    if (const auto field = list.find(ware_names.at(at))) {
      const std::string key{ware_names.at(at)};
      prices.wares.at(at).key = key;
      amend_price(*field, shipped, prices.wares.at(at));
      // The user's own price holds for every transport, unless Ethernet has one of theirs too.
      const auto ethernet = prices.models.find("ethernet." + key);
      if (ethernet != prices.models.end() && ethernet->second.illustrative)
        prices.models.erase(ethernet);
    }
  }
  list.read("gpu_hour", prices.gpu_hour, read_dollars);
  list.read("lifetime", prices.lifetime, read_span);
  list.read("electricity", prices.electricity, read_dollars);
  list.read("pue", prices.pue, read_real, 1, 10);
  amend_models(list, "gpus", shipped, prices);
  amend_models(list, "switches", shipped, prices);
  amend_models(list, "nics", shipped, prices);
  const auto ethernet = list.find("ethernet");
  if (!ethernet) return;
  const Section parts{*ethernet, keys::ethernet_prices};
  for (const auto& entry : parts.tree()->entries)
    amend_model("ethernet." + entry.key, parts.need(entry.key, ""), shipped, prices);
}

/// Its keys stand at the top, or under a `prices:` of its own.
Section price_file(const Field& name, const InputFiles& files) {
  const auto file = named_file(name);
  const Location start{Location::whole(file.string()).origin, 1, 1};
  auto tree = parse_yaml(files.text(file, name.where()), start);
  if (const auto* inner = tree->find("prices")) tree = YamlTree{inner->value};
  return {{"the price file", tree, start}, keys_of_a_price_file()};
}

}  // namespace

Goal read_goal(const Document& document) {
  const auto* entry = document.root()->find("plan");
  if (entry == nullptr) {
    throw BadInput{document.root()->where, "'plan' is missing from the scenario",
                   "add, for example, 'plan: {minimize: cost, p99_below: 20 ms}'"};
  }

  const Section plan{{"plan", entry->value, entry->value_location()}, keys::plan};

  Goal goal;
  if (plan.has("minimize") || plan.has("minimise")) {
    goal.minimize = read_choice<Aim>(plan.one_of({"minimize", "minimise"}), aim_names);
  }
  const bool has_fleet = descendant(document.root(), "fleet") != nullptr;
  if (!has_fleet)
    plan.forbid({"wait_below", "p90_wait_below"}, "a plan without a 'fleet'",
                "only a fleet's jobs wait");
  if (has_fleet) {
    plan.forbid({"tokens", "confidence", "finish_within", "p99_below", "run_cost_below",
                 "tokens_per_s_above"},
                "a plan for a 'fleet'",
                "limit it with 'wait_below', 'p90_wait_below' or 'goodput_above'");
    if (goal.minimize == Aim::run_cost)
      plan.refuse("a fleet has no one run, and so no run_cost", "minimize its cost");
  } else if (descendant(document.root(), "campaign")) {
    plan.forbid({"tokens"}, "a plan with a 'campaign'", "the campaign has its own length");
    plan.read("confidence", goal.confidence, read_fraction);
    if (goal.confidence > 0.99)
      plan.need("confidence", "")
          .must_be("at most 99%", "the trials do not resolve rarer outcomes");
  } else {
    plan.forbid({"confidence", "goodput_above"}, "a plan without a 'campaign'",
                "add one, with the failures that make the date uncertain");
    if (plan.has("tokens") || plan.has("finish_within") || plan.has("run_cost_below") ||
        goal.minimize == Aim::run_cost)
      goal.tokens = read_amount(plan.need("tokens", "2T"));
  }
  for (std::size_t at = 0; at < stated_limits; ++at) {
    const auto limit = static_cast<Limit>(at);
    if (const auto field = plan.find(name_of(limit)))
      goal.bounds[limit] = read_bound(*field, limit);
  }
  return goal;
}

Prices read_prices(const Document& document) {
  Prices prices;
  amend_prices({{"prices", prices_preset(), {}}, keys_of_a_price_file()}, true, prices);
  if (const auto* entry = document.root()->find("prices")) {
    const Section own{{"prices", entry->value, entry->value_location()}, keys::price_list};
    if (const auto file = own.find("file"))
      amend_prices(price_file(*file, document.files()), false, prices);
    amend_prices(own, false, prices);
  }
  if (const YamlTree limit = descendant(document.root(), power_limit_key)) {
    const Watts most = read_power({"power_limit", limit, limit->where});
    for (auto& [key, price] : prices.models) {
      if (key.starts_with("gpus.")) price.power = std::min(price.power, most);
    }
  }
  return prices;
}

}  // namespace collsim
