#include "configs/readers/network_models.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "configs/keys/keys.hpp"
#include "configs/readers/presets.hpp"

namespace collsim {

Section with_network_models(const Section& network, NetworkSpec& spec) {
  keys::network.fill(network, spec);
  const auto written = network.find("bandwidth");
  Bandwidth rate = written ? read_bandwidth(*written) : unlimited;
  YamlNode supplied{.kind = YamlNode::Kind::mapping, .where = network.where()};
  const auto supply = [&](const char* key, const std::string& text) {
    supplied.put({key, network.where(), scalar_tree(text, network.where())});
  };
  const auto figure = [](const Preset& model, const char* key) {
    return Field{key, descendant(model.keys, key), {}};
  };
  // A NIC is split over the planes, and a switch's port serves one of them.
  const auto take = [&](const char* folder, const Field& name, int ports_a_nic) {
    Preset model = find_preset(folder, name);
    const Bandwidth most = read_bandwidth(figure(model, "bandwidth")) * ports_a_nic;
    if (written && rate > most) {
      written->must_be(fmt::format("at most {} with {}", to_text(most), model.name),
                       "or choose another model");
    }
    rate = std::min(rate, most);
    supply("bandwidth", fmt::format("{} B/s", rate.bytes_per_second));
    return model;
  };
  std::optional<Preset> nic;
  if (const auto name = network.find("nic"))
    spec.nic_model = nic.emplace(take("nics/", *name, 1)).name;
  const YamlTree only = nic ? descendant(nic->keys, "transport") : nullptr;
  if (only) supply("transport", only->text);
  if (const auto name = network.find("switch")) {
    const Preset model = take("switches/", *name, spec.planes);
    spec.switch_model = model.name;
    if (only && only->text != figure(model, "transport").text())
      name->refuse(fmt::format("{} has no {} for {}", model.name, only->text, nic->name),
                   "choose another switch or NIC");
    supply("transport", std::string{figure(model, "transport").text()});
    const auto splits =
        static_cast<int>(std::min(read_bandwidth(figure(model, "bandwidth")) * spec.planes / rate,
                                  read_float(figure(model, "splits"))));
    supply("switch_ports",
           std::to_string(splits * read_count(figure(model, "ports"), keys::most_parts)));
    if (spec.sharp && !read_boolean(figure(model, "sharp")))
      network.need("sharp", "")
          .refuse(model.name + " cannot reduce", "remove 'sharp', or choose quantum-2");
  }
  return {{network.name(), overlaid(as_tree(std::move(supplied)), network.tree()), network.where()},
          keys::network};
}

}  // namespace collsim
