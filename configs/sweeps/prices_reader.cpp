#include "configs/sweeps/prices_reader.hpp"

#include "configs/document/input_files.hpp"
#include "configs/document/yaml_parser.hpp"
#include "configs/keys/keys.hpp"
#include "configs/readers/presets.hpp"
#include "configs/values/amounts.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"

namespace collsim {
namespace {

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
  for (const Ware ware : {Ware::nic, Ware::switch_port, Ware::optic}) {
    Price& price = prices.wares.at(std::size_t(ware));
    price.cost.count *= speed / prices.speed;
    price.power.count *= speed / prices.speed;
  }
  prices.speed = speed;
}

void amend_prices(const Section& list, bool shipped, Prices& prices) {
  if (const auto field = list.find("speed")) {
    const auto speed = read_bandwidth(*field);
    if (shipped) prices.speed = speed;
    restate_at(speed, prices);
  }
  for (std::size_t at = 0; at < ware_names.size(); ++at) {
    if (const auto field = list.find(ware_names.at(at))) {
      amend_price(*field, shipped, prices.wares.at(at));
    }
  }
  list.read("gpu_hour", prices.gpu_hour, read_dollars);
  list.read("lifetime", prices.lifetime, read_span);
  list.read("electricity", prices.electricity, read_dollars);
  list.read("pue", prices.pue, read_real, 1, 10);
  const auto gpus = list.find("gpus");
  if (!gpus) return;
  if (gpus->tree()->kind != YamlNode::Kind::mapping) {
    gpus->must_be("a mapping", "for example, gpus: {h100: {cost: 28000, power: 700 W}}");
  }
  for (const auto& entry : gpus->tree()->entries) {
    const auto preset = gpu_preset({"gpu", scalar_tree(entry.key, entry.where), entry.where});
    amend_price({entry.key, entry.value, entry.value_location()}, shipped,
                prices.gpu_models[preset->find("gpu")->value->text]);
  }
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

Prices read_prices(const Document& document) {
  Prices prices;
  amend_prices({{"prices", prices_preset(), {}}, keys_of_a_price_file()}, true, prices);
  const auto* entry = document.root()->find("prices");
  if (entry == nullptr) return prices;

  const Section own{{"prices", entry->value, entry->value_location()}, keys::price_list};
  if (const auto file = own.find("file")) {
    amend_prices(price_file(*file, document.files()), false, prices);
  }
  amend_prices(own, false, prices);
  return prices;
}

}  // namespace collsim
