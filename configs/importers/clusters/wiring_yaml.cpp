#include "configs/importers/clusters/wiring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "configs/document/yaml_node.hpp"
#include "configs/importers/clusters/part_naming.hpp"

namespace collsim {
namespace {

using WireEnds = std::vector<WireEnd>;

/// One item of `links`: each of `spokes` is joined to each of `hubs`.
struct LinkLine {
  WireEnds spokes;
  WireEnds hubs;
  WireSpeed speed;
  std::int64_t cables = 1;
};

bool is_switch(WireEnd end) { return end.kind == WireEnd::Kind::network_switch; }

/// A line for each hub and kind of cable. A hub is a host's switch, the earlier of two switches, or
/// the later of two GPUs.
std::vector<LinkLine> lines_by_hub(std::vector<ImportedCable> wires) {
  for (ImportedCable& wire : wires) {
    if (wire.b < wire.a) std::swap(wire.a, wire.b);
    if (is_switch(wire.a)) std::swap(wire.a, wire.b);
  }
  const auto order = [](const ImportedCable& wire) { return std::tie(wire.b, wire.speed, wire.a); };
  std::ranges::sort(wires, {}, order);
  std::map<std::tuple<bool, WireEnd, WireSpeed, std::int64_t>, WireEnds> spokes;
  for (auto wire = wires.begin(); wire != wires.end();) {
    const ImportedCable& first = *wire;
    std::int64_t cables = 0;
    for (; wire != wires.end() && order(*wire) == order(first); ++wire) cables += wire->cables;
    spokes[{is_switch(first.a), first.b, first.speed, cables}].push_back(first.a);
  }
  std::vector<LinkLine> lines;
  for (auto& [key, ends] : spokes) {
    const auto& [between_switches, hub, speed, cables] = key;
    // NICs and GPUs never share an end of a link.
    const auto rest =
        std::ranges::find_if(ends, [](WireEnd end) { return end.kind != WireEnd::Kind::nic; });
    if (rest != ends.begin()) lines.push_back({{ends.begin(), rest}, {hub}, speed, cables});
    if (rest != ends.end()) lines.push_back({{rest, ends.end()}, {hub}, speed, cables});
  }
  return lines;
}

/// Joins the lines that have the same spokes, and those that add up to a full mesh of GPUs.
std::vector<LinkLine> merged_lines(std::vector<LinkLine> lines) {
  std::vector<LinkLine> merged;
  std::map<std::tuple<WireEnds, WireSpeed, std::int64_t>, std::size_t> by_spokes;
  decltype(by_spokes) meshes;
  for (LinkLine& line : lines) {
    const WireEnd hub = line.hubs.front();
    const std::tuple key{line.spokes, line.speed, line.cables};
    const auto mesh = is_switch(hub) ? meshes.end() : meshes.find(key);
    std::size_t at = merged.size();
    if (mesh != meshes.end()) {
      at = mesh->second;
      meshes.erase(mesh);
      line.spokes.push_back(hub);
      merged[at].spokes = merged[at].hubs = line.spokes;
      meshes[{line.spokes, line.speed, line.cables}] = at;
      continue;
    }
    if (is_switch(hub)) {
      at = by_spokes.try_emplace(key, at).first->second;
    } else if (line.spokes.size() == 1) {
      meshes[{{line.spokes.front(), hub}, line.speed, line.cables}] = at;
    }
    at < merged.size() ? merged[at].hubs.push_back(hub) : merged.push_back(std::move(line));
  }
  return merged;
}

std::string joined_ranges(const std::vector<std::string>& names) {
  return fmt::format("{}", fmt::join(as_ranges(names), ","));
}

/// "leaf[0-3]", "node[0-7].nic[0-3]"
std::string ends_text(const Wiring& wiring, const WireEnds& ends) {
  std::map<std::uint32_t, std::vector<std::string>> by_slot;
  for (const WireEnd end : ends) {
    by_slot[end.slot].push_back(is_switch(end) ? wiring.switches[end.index].name
                                               : wiring.hosts[end.index]);
  }
  if (is_switch(ends.front()) || wiring.bare_gpus) return joined_ranges(by_slot[0]);
  std::map<std::vector<std::string>, std::vector<std::string>> slots_by_hosts;
  for (const auto& [slot, hosts] : by_slot) {
    slots_by_hosts[hosts].push_back(
        fmt::format("{}{}", ends.front().kind == WireEnd::Kind::nic ? "nic" : "gpu", slot));
  }
  std::vector<std::string> parts;
  for (const auto& [hosts, slots] : slots_by_hosts) {
    for (const auto& range : as_ranges(hosts)) parts.push_back(range + '.' + joined_ranges(slots));
  }
  return fmt::format("{}", fmt::join(parts, ","));
}

std::string link_item(const Wiring& wiring, const LinkLine& line) {
  auto from = ends_text(wiring, line.spokes);
  auto to = ends_text(wiring, line.hubs);
  if (is_switch(line.spokes.front())) std::swap(from, to);
  return fmt::format(R"({{between: ["{}", "{}"], bandwidth: {}, latency: {}{}{}}})", from, to,
                     exact_text(line.speed.bandwidth), exact_text(line.speed.latency),
                     line.cables > 1 ? fmt::format(", cables: {}", line.cables) : "",
                     line.speed.loss > 0 ? fmt::format(", loss: {}", line.speed.loss) : "");
}

std::vector<std::string> quoted_ranges(const std::vector<std::string>& names) {
  auto ranges = as_ranges(names);
  for (auto& range : ranges) range = fmt::format(R"("{}")", range);
  return ranges;
}

std::vector<std::string> switch_items(const Wiring& wiring) {
  std::vector<std::string> plain;
  std::vector<std::string> reducing;
  for (const auto& [name, sharp] : wiring.switches) (sharp ? reducing : plain).push_back(name);
  auto items = quoted_ranges(plain);
  for (const auto& range : quoted_ranges(reducing)) {
    items.push_back(fmt::format("{{name: {}, sharp: true}}", range));
  }
  return items;
}

std::string cluster_list(std::string_view key, const std::vector<std::string>& items) {
  if (items.empty()) return {};
  return fmt::format("  {}:\n    - {}\n", key, fmt::join(items, "\n    - "));
}

}  // namespace

std::string wiring_yaml(const Wiring& wiring) {
  std::string text = "cluster:\n";
  if (wiring.node) text += fmt::format("  node: {}\n", to_yaml_line(wiring.node));
  if (wiring.transport) {
    text += fmt::format("  transport: {}\n", transport_names.at(std::size_t(*wiring.transport)));
  }
  if (std::ranges::any_of(wiring.switches, &Wiring::Switch::sharp))
    text += "  sharp: {by_default: false}\n";
  text += cluster_list(wiring.bare_gpus ? "gpus" : "hosts", quoted_ranges(wiring.hosts));
  std::vector<std::string> domains;
  for (const auto& domain : wiring.nvlink_domains) {
    std::vector<std::string> names;
    names.reserve(domain.size());
    for (const auto host : domain) names.push_back(wiring.hosts[host]);
    if (!names.empty()) domains.push_back(fmt::format(R"("{}")", joined_ranges(names)));
  }
  text += cluster_list("nvlink_domains", domains);
  text += cluster_list("switches", switch_items(wiring));
  std::vector<std::string> links;
  for (const auto& line : merged_lines(lines_by_hub(wiring.wires))) {
    links.push_back(link_item(wiring, line));
  }
  return text + cluster_list("links", links);
}

}  // namespace collsim
