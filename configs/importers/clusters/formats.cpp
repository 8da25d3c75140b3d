#include "configs/importers/clusters/formats.hpp"

#include <fmt/format.h>

#include "configs/document/yaml_node.hpp"
#include "configs/keys/keys.hpp"

namespace collsim {

YamlTree node_of(const HostTopology& host, Wiring& notes) {
  constexpr int nvlinks_of_a100 = 12;
  std::string model = host.gpu_model;
  if (model.empty()) {
    model = host.nvlinks == nvlinks_of_a100 ? "a100" : "h100";
    notes.assume(
        fmt::format("the GPUs are {}, as the file names no model that has a preset; --node '{{gpu: "
                    "b200}}' names another",
                    model));
  }
  std::string text = fmt::format("{{gpu: {}, gpus: {}", model, host.gpus);
  if (host.interconnect && host.gpus > 1) {
    text += fmt::format(", interconnect: {}",
                        keys::interconnect_names.at(std::size_t(*host.interconnect)));
  } else if (host.gpus > 1) {
    notes.assume("NVLink is as usual for the model, as the file does not show it");
  }
  if (host.has_bridges) notes.left_out.push_back({"NVLink that joins only some of the GPUs"});
  // NVLink 3 and 4 carry 25 GB/s a link, and NVLink 5 twice that.
  const int whole = model == "a100" ? nvlinks_of_a100 : 18;
  if (host.nvlinks > 0 && host.nvlinks != whole)
    text += fmt::format(", nvlink: {{bandwidth: {} GB/s}}",
                        host.nvlinks * (model.find('b') == std::string::npos ? 25 : 50));
  if (host.nics > 0 || host.interconnect == Interconnect::pcie) {
    if (!host.pcie_generation) notes.assume("PCIe has the model's generation, and 16 lanes");
    text += fmt::format(
        ", pcie: {{{}lanes: {}, path: {}}}",
        host.pcie_generation ? fmt::format("generation: {}, ", *host.pcie_generation) : "",
        host.pcie_lanes, host.through_root ? "root" : "switch");
  }
  if (host.nics > 0 && host.nics != host.gpus)
    notes.assume("the NICs are spread evenly over the GPUs");
  if (host.ports > host.nics)
    notes.left_out.push_back(
        {fmt::format("network ports that serve no GPU: {}", host.ports - host.nics)});
  return parse_yaml(text + "}", Location::whole("imported"));
}

}  // namespace collsim
