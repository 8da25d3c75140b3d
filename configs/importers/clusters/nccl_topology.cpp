#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>

#include "configs/importers/clusters/formats.hpp"

namespace collsim {
namespace {

// The XML of NCCL_TOPO_DUMP_FILE and NCCL_TOPO_FILE (graph/xml.cc). A hint file has only <pci>.

bool has_class(pugi::xml_node pci, const char* attribute, std::string_view prefix) {
  return std::string_view{pci.attribute(attribute).value()}.starts_with(prefix);
}

pugi::xpath_node_set gpus_under(pugi::xml_node node) {
  return node.select_nodes("descendant-or-self::pci[gpu or starts-with(@class, '0x0302')]");
}

/// In Mb/s, fastest first; 0 for a NIC whose ports are not listed.
std::vector<double> port_speeds_under(pugi::xml_node node) {
  std::vector<double> speeds;
  for (const auto& port :
       node.select_nodes("descendant::net | descendant-or-self::pci[starts-with(@class, '0x02') "
                         "and not(nic/net)]"))
    speeds.push_back(std::max(port.node().attribute("speed").as_int(), 0));
  std::ranges::sort(speeds, std::greater{});
  return speeds;
}

std::string model_of(pugi::xml_node pci) {
  static const std::map<std::string, std::string> by_device{
      {"0x20b0", "a100"},  {"0x20b2", "a100"}, {"0x2330", "h100"},  {"0x2335", "h200"},
      {"0x2342", "gh200"}, {"0x2901", "b200"}, {"0x2941", "gb200"}, {"0x74a1", "mi300x"}};
  static const std::map<int, std::string> by_capability{
      {80, "a100"}, {90, "h100"}, {100, "b200"}, {103, "gb300"}};
  if (const auto found = by_device.find(pci.attribute("device").value()); found != by_device.end())
    return found->second;
  const auto found = by_capability.find(pci.child("gpu").attribute("sm").as_int());
  return found == by_capability.end() ? "" : found->second;
}

void read_nvlink(pugi::xml_node gpu, HostTopology& host) {
  constexpr int most_links = 1024;
  int peers = 0;
  int links = 0;
  bool has_switch = false;
  for (const auto& selected : gpu.select_nodes("nvlink | xgmi")) {
    has_switch |= has_class(selected.node(), "tclass", "0x0680");
    links += std::clamp(selected.node().attribute("count").as_int(), 0, most_links);
    ++peers;
  }
  const bool joins_all = has_switch || peers >= host.gpus - 1;
  host.has_bridges = !joins_all && peers > 0;
  host.interconnect = has_switch ? Interconnect::switched : Interconnect::mesh;
  if (!joins_all) host.interconnect = Interconnect::pcie;
  if (joins_all && !gpu.child("nvlink").empty()) host.nvlinks = links;
}

/// The NICs that serve GPUs are the fastest under their PCIe switches, at most one for each.
void read_nics(pugi::xml_node system, HostTopology& host) {
  std::vector<double> serving;
  const auto take = [&](pugi::xml_node tree) {
    std::vector<double> speeds = port_speeds_under(tree);
    speeds.resize(std::min(speeds.size(), gpus_under(tree).size()));
    serving.insert(serving.end(), speeds.begin(), speeds.end());
  };
  for (const auto& tree : system.select_nodes("cpu/pci")) take(tree.node());
  host.through_root = serving.empty();
  if (serving.empty()) take(system);
  host.ports = static_cast<int>(port_speeds_under(system).size());
  if (serving.empty()) return;
  const double fastest = std::ranges::max(serving);
  host.nics = static_cast<int>(std::ranges::count(serving, fastest));
  if (fastest > 0) host.nic_bandwidth = Bandwidth{fastest * 1e6 / 8};
}

}  // namespace

std::optional<HostTopology> read_nccl_topology(std::string_view text, const Location& file) {
  if (!trimmed(text).starts_with('<') || text.find("<system") == std::string_view::npos)
    return std::nullopt;
  pugi::xml_document document;
  const auto parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    const auto line = std::ranges::count(text.substr(0, parsed.offset), '\n') + 1;
    throw BadInput{{file.origin, static_cast<int>(line), 1},
                   fmt::format("this is not well-formed XML: {}", lower_case(parsed.description())),
                   "the file may be cut short; write it again"};
  }
  const pugi::xml_node system = document.child("system");
  const auto gpus = gpus_under(system);
  if (gpus.empty())
    throw BadInput{file, "there are no GPUs in this file",
                   "NCCL_TOPO_DUMP_FILE writes one that has them"};
  const pugi::xml_node first = gpus.first().node();
  HostTopology host{.gpu_model = model_of(first), .gpus = static_cast<int>(gpus.size())};
  // 2.5, 5, 8, 16, 32 and 64 GT/s
  if (const double speed = first.attribute("link_speed").as_double(); speed >= 2 && speed <= 64)
    host.pcie_generation =
        speed < 8 ? static_cast<int>(speed / 2.5) : static_cast<int>(std::log2(speed));
  if (const int lanes = first.attribute("link_width").as_int(); lanes > 0) host.pcie_lanes = lanes;
  if (const auto gpu = first.child("gpu")) read_nvlink(gpu, host);
  read_nics(system, host);
  if (host.interconnect == Interconnect::pcie)
    host.through_root =
        gpus_under(first.select_node("ancestor-or-self::pci[parent::cpu]").node()).size() <
        gpus.size();
  return host;
}

}  // namespace collsim
