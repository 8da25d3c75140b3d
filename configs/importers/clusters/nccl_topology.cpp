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
  static const std::map<std::string, std::string> by_mark{
      {"0x20b0", "a100"},     {"0x20b2", "a100"},    {"0x2330", "h100"},   {"0x2335", "h200"},
      {"0x2342", "gh200"},    {"0x2901", "b200"},    {"0x2941", "gb200"},  {"0x74a1", "mi300x"},
      {"0x74a5", "mi325x"},   {"0x20b5", "a100"},    {"0x20f1", "a100"},   {"0x2321", "h100"},
      {"0x2331", "h100"},     {"gfx942", "mi300x"},  {"gfx950", "mi355x"}, {"80", "a100"},
      {"90", "h100"},         {"100", "b200"},       {"103", "b300"},      {"90 arm64", "gh200"},
      {"100 arm64", "gb200"}, {"103 arm64", "gb300"}};
  const std::string architecture = pci.child("gpu").attribute("gcn").value();
  // Very different cards share Ampere's and Hopper's numbers, such as the H20.
  const pugi::xml_attribute sm = pci.child("gpu").attribute("sm");
  const bool tells =
      architecture.empty() && (sm.as_int() >= 100 || pci.attribute("device").empty());
  const std::string capability = tells ? sm.value() : "";
  const std::string cpu = pci.select_node("ancestor::cpu").node().attribute("arch").value();
  for (const std::string& mark : {std::string{pci.attribute("device").value()},
                                  architecture.substr(0, architecture.find(':')),
                                  fmt::format("{} {}", capability, cpu), capability}) {
    if (const auto found = by_mark.find(mark); found != by_mark.end()) return found->second;
  }
  return "";
}

void read_nvlink(const pugi::xpath_node_set& gpus, HostTopology& host) {
  constexpr int most_links = 1024;
  std::map<std::string, int> by_bus;
  for (int gpu = 0; gpu < host.gpus; ++gpu)
    by_bus[gpus[gpu].node().attribute("busid").value()] = gpu;
  std::map<int, int> on_switch;
  host.peers.resize(host.gpus);
  for (int gpu = 0; gpu < host.gpus; ++gpu) {
    int nvlinks = 0;
    for (const auto& selected : gpus[gpu].node().select_nodes("gpu/nvlink | gpu/xgmi")) {
      const pugi::xml_node link = selected.node();
      const int count = std::clamp(link.attribute("count").as_int(), 0, most_links);
      if (std::string_view{link.name()} == "nvlink") nvlinks += count;
      if (has_class(link, "tclass", "0x0680")) {
        on_switch[gpu] += count;
      } else if (const auto peer = by_bus.find(link.attribute("target").value());
                 peer != by_bus.end() && peer->second != gpu) {
        host.peers[gpu][peer->second] = count;
      }
    }
    host.nvlinks = std::max(host.nvlinks, nvlinks);
  }
  for (const auto& [gpu, links] : on_switch) {
    for (const auto& [peer, its_links] : on_switch) {
      if (peer != gpu) host.peers[gpu][peer] = std::min(links, its_links);
    }
  }
  host.has_nvswitch = !on_switch.empty();
  host.interconnect = on_switch.empty() ? Interconnect::mesh : Interconnect::switched;
  if (std::ranges::any_of(host.peers,
                          [&](const auto& peers) { return std::ssize(peers) < host.gpus - 1; }))
    host.interconnect = Interconnect::pcie;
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

HostTopology host_under(pugi::xml_node system, const Location& file) {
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
  if (!first.child("gpu").empty()) read_nvlink(gpus, host);
  read_nics(system, host);
  if (host.interconnect == Interconnect::pcie && (host.nvlinks == 0 || host.nics == 0))
    host.through_root =
        gpus_under(first.select_node("ancestor-or-self::pci[parent::cpu]").node()).size() <
        gpus.size();
  return host;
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
  // Where NVLink spans hosts, NCCL dumps them all.
  std::map<std::string, pugi::xml_document> by_hash;
  for (const pugi::xml_node cpu : document.child("system").children("cpu"))
    by_hash[cpu.attribute("host_hash").value()].append_copy(cpu);
  if (by_hash.size() < 2) return host_under(document.child("system"), file);
  HostTopology first = host_under(by_hash.begin()->second, file);
  for (const auto& [hash, cpus] : by_hash) {
    const HostTopology own = host_under(cpus, file);
    const auto require = [&, &name = hash](bool holds, std::string_view fault) {
      if (holds) return;
      throw BadInput{file, fmt::format("the host {} {}", in_quotes(name), fault),
                     "a cluster's hosts are alike; import a dump of that host alone"};
    };
    require(own.gpus == first.gpus && own.gpu_model == first.gpu_model,
            "has other GPUs than the first");
    require(own.interconnect != Interconnect::pcie, "has a GPU that is not on NVLink");
    require(own.peers == first.peers, "has other NVLinks than the first");
  }
  first.hosts = static_cast<int>(by_hash.size());
  return first;
}

}  // namespace collsim
