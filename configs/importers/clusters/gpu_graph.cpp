#include "configs/importers/clusters/gpu_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <set>

#include "configs/document/yaml_node.hpp"

namespace collsim {
namespace {

bool is_gpu_end(WireEnd end) { return end.kind == WireEnd::Kind::gpu; }

class HostGatherer {
 public:
  HostGatherer(Wiring& wiring, std::uint32_t gpus_each, Location file)
      : wiring_{&wiring}, each_{gpus_each}, gpus_{wiring.hosts.size()}, file_{std::move(file)} {
    if (gpus_ % each_ != 0) refuse(fmt::format("{} GPUs do not fill hosts of {}", gpus_, each_));
    for (ImportedCable& wire : wiring.wires) {
      if (wire.b < wire.a) std::swap(wire.a, wire.b);
    }
    wiring.bare_gpus = false;
    wiring.hosts.resize(gpus_ / each_);
    for (std::size_t host = 0; host < wiring.hosts.size(); ++host) {
      wiring.hosts[host] = fmt::format("node{}", host);
    }
  }

  void mark_switches_within_hosts(std::vector<bool>& is_nvswitch) const {
    if (each_ == 1) return;
    std::vector<std::set<std::int64_t>> hosts(is_nvswitch.size());  // -1 for a switch
    for (const auto& [a, b, speed, cables] : wiring_->wires) {
      if (is_gpu_end(b)) continue;
      hosts[b.index].insert(is_gpu_end(a) ? std::int64_t{a.index / each_} : -1);
      if (!is_gpu_end(a)) hosts[a.index].insert(-1);
    }
    for (std::size_t at = 0; at < hosts.size(); ++at) {
      if (hosts[at].size() == 1 && *hosts[at].begin() >= 0) is_nvswitch[at] = true;
    }
  }

  /// Takes NVLink out of the wires and the switches, and gives the keys of `node:` that say it.
  std::optional<std::string> take_nvlink(const std::vector<bool>& is_nvswitch) {
    const auto on_nvswitch = [&](WireEnd end) {
      return !is_gpu_end(end) && is_nvswitch[end.index];
    };
    auto& wires = wiring_->wires;
    const auto taken = std::ranges::stable_partition(wires, [&](const ImportedCable& wire) {
      if (is_gpu_end(wire.b)) return wire.a.index / each_ != wire.b.index / each_;
      return !on_nvswitch(wire.a) && !on_nvswitch(wire.b);
    });
    const std::vector<ImportedCable> inside{taken.begin(), taken.end()};
    wires.erase(taken.begin(), taken.end());
    std::optional<std::string> keys;
    if (!inside.empty())
      keys = is_gpu_end(inside.front().b) ? mesh_keys(inside) : switched_keys(inside);

    std::vector<std::uint32_t> new_index;
    std::vector<Wiring::Switch> kept;
    for (std::size_t at = 0; at < is_nvswitch.size(); ++at) {
      new_index.push_back(static_cast<std::uint32_t>(kept.size()));
      if (!is_nvswitch[at]) kept.push_back(wiring_->switches[at]);
    }
    wiring_->switches = std::move(kept);
    for (ImportedCable& wire : wires) {
      for (WireEnd* end : {&wire.a, &wire.b}) {
        if (!is_gpu_end(*end)) end->index = new_index[end->index];
      }
    }
    return keys;
  }

  /// A host's cables to switches are NICs where each of its GPUs has equally many.
  void name_ends() {
    const auto to_switch = [](const ImportedCable& wire) {
      return is_gpu_end(wire.a) && !is_gpu_end(wire.b);
    };
    std::vector<std::uint32_t> uplinks(gpus_);
    for (const ImportedCable& wire : wiring_->wires) {
      if (to_switch(wire)) ++uplinks[wire.a.index];
    }
    std::vector<bool> uneven(wiring_->hosts.size());
    for (std::size_t gpu = 0; gpu < gpus_; ++gpu) {
      if (uplinks[gpu] != uplinks[gpu - gpu % each_]) uneven[gpu / each_] = true;
    }
    std::vector<std::uint32_t> seen(gpus_);
    for (ImportedCable& wire : wiring_->wires) {
      if (const auto gpu = wire.a.index; to_switch(wire) && !uneven[gpu / each_]) {
        wire.a = {WireEnd::Kind::nic, gpu / each_, gpu % each_ * uplinks[gpu] + seen[gpu]++};
      }
      for (WireEnd* end : {&wire.a, &wire.b}) {
        if (is_gpu_end(*end)) *end = {WireEnd::Kind::gpu, end->index / each_, end->index % each_};
      }
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw BadInput{file_, problem,
                   "hosts are alike, each on NVSwitches or in a full mesh; --node '{gpu: h100, "
                   "gpus: 1}' keeps every cable as it is"};
  }

  [[nodiscard]] std::string mesh_keys(const std::vector<ImportedCable>& inside) const {
    const auto [rate, latency, loss] = inside.front().speed;
    std::set<std::pair<WireEnd, WireEnd>> pairs;
    for (const ImportedCable& wire : inside) {
      if (is_gpu_end(wire.b) && wire.speed == inside.front().speed) pairs.emplace(wire.a, wire.b);
    }
    if (pairs.size() != inside.size() || 2 * pairs.size() != gpus_ * (each_ - 1)) {
      refuse(fmt::format("the cables within hosts of {} GPUs do not join all pairs alike", each_));
    }
    return fmt::format(
        "interconnect: mesh, nvlink: {{bandwidth: {}, mesh_link_bandwidth: {}, latency: {}}}",
        exact_text(rate * (each_ - 1)), exact_text(rate), exact_text(latency));
  }

  /// All of a GPU's cables to NVSwitches count as one.
  std::string switched_keys(const std::vector<ImportedCable>& inside) {
    const auto hosts = wiring_->hosts.size();
    boost::disjoint_sets_with_storage<> joined{hosts + wiring_->switches.size()};
    std::vector<WireSpeed> speeds(gpus_);
    for (const auto& [a, b, speed, cables] : inside) {
      if (!is_gpu_end(a) || is_gpu_end(b)) refuse("some NVLink joins no GPU to an NVSwitch");
      auto& [rate, latency, loss] = speeds[a.index];
      rate = rate + speed.bandwidth;
      latency = std::max(latency, speed.latency);
      joined.union_set(std::size_t{a.index / each_}, hosts + b.index);
    }
    const auto [slowest, fastest] = std::ranges::minmax(speeds);
    if (slowest.bandwidth == Bandwidth{}) refuse("some GPUs have an NVSwitch, and others none");
    if (slowest != fastest) wiring_->assume("NVLink differs between GPUs, and all get the slowest");

    std::map<std::size_t, std::vector<std::uint32_t>> domains;
    for (std::uint32_t host = 0; host < hosts; ++host)
      domains[joined.find_set(host)].push_back(host);
    if (domains.size() < hosts) {
      for (auto& [root, members] : domains) wiring_->nvlink_domains.push_back(std::move(members));
      std::ranges::sort(wiring_->nvlink_domains);
    }
    return fmt::format("interconnect: switch, nvlink: {{bandwidth: {}, latency: {}}}",
                       exact_text(slowest.bandwidth), exact_text(slowest.latency));
  }

  Wiring* wiring_;
  std::uint32_t each_;
  std::size_t gpus_;
  Location file_;
};

}  // namespace

void gather_into_hosts(Wiring& wiring, const YamlTree& node, std::uint32_t gpus_each,
                       std::vector<bool> is_nvswitch, const Location& file) {
  HostGatherer gatherer{wiring, gpus_each, file};
  gatherer.mark_switches_within_hosts(is_nvswitch);
  wiring.node = node;
  if (const auto keys = gatherer.take_nvlink(is_nvswitch)) {
    wiring.node = overlaid(in_long_form("node", node), parse_yaml('{' + *keys + '}', file));
  } else if (gpus_each > 1) {
    wiring.assume("the file has no cables within hosts, so they get the NVLink of --node");
  }
  gatherer.name_ends();
}

bool has_nvlink(Wiring wiring, std::uint32_t gpus_each, std::vector<bool> is_nvswitch,
                const Location& file) {
  HostGatherer gatherer{wiring, gpus_each, file};
  gatherer.mark_switches_within_hosts(is_nvswitch);
  return gatherer.take_nvlink(is_nvswitch).has_value();
}

void gather_as_told(Wiring& wiring, const ImportOptions& options, const Location& file) {
  if (!options.node)
    return wiring.assume(
        "the GPUs are plain, and each is a node; name a machine, as in --node dgx-h100");
  const int each = options.machine.node.gpus;
  const auto unit = each == 1 ? "GPU is" : fmt::format("{} GPUs in a row are", each);
  wiring.assume(fmt::format("each {} one {} (--node)", unit, to_yaml_line(options.node)));
  gather_into_hosts(wiring, options.node, each, std::vector<bool>(wiring.switches.size()), file);
}

void add_bare_gpus(Wiring& wiring, std::int64_t count) {
  wiring.bare_gpus = true;
  for (std::int64_t gpu = 0; gpu < count; ++gpu) wiring.hosts.push_back(fmt::format("gpu{}", gpu));
}

}  // namespace collsim
