#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "configs/importers/clusters/formats.hpp"
#include "configs/importers/clusters/part_naming.hpp"
#include "configs/importers/clusters/slurm_file.hpp"

namespace collsim {
namespace {

/// For each switch, those above it.
std::vector<std::vector<std::size_t>> slurm_parents(const std::vector<SlurmGroup>& groups) {
  std::unordered_map<std::string, std::size_t> index;
  for (const auto& group : groups) {
    if (index.emplace(group.name, index.size()).second) continue;
    throw BadInput{group.where, fmt::format("{} is defined twice", in_quotes(group.name)),
                   "list all that it holds on one line"};
  }
  std::vector<std::vector<std::size_t>> parents(groups.size());
  for (std::size_t at = 0; at < groups.size(); ++at) {
    for (const auto& child : groups[at].children) {
      const auto found = index.find(child);
      if (found == index.end()) {
        throw BadInput{groups[at].where, fmt::format("no switch is called {}", in_quotes(child)),
                       "each needs a line with its SwitchName"};
      }
      parents[found->second].push_back(at);
    }
  }
  return parents;
}

/// Plugs in the hosts, and gives each switch's count of NICs.
std::vector<double> plug_slurm_hosts(const SlurmFile& file, const ImportOptions& options,
                                     WireSpeed speed, Wiring& wiring) {
  std::map<std::string, std::pair<std::string, std::vector<std::size_t>>> hosts;
  for (std::size_t at = 0; at < file.groups.size(); ++at) {
    for (const auto& name : file.groups[at].nodes) {
      auto& [own_name, leaves] = hosts[natural_key(name)];
      own_name = name;
      if (leaves.empty() || leaves.back() != at) leaves.push_back(at);
    }
  }
  wiring.found.emplace_back("nodes", std::ssize(hosts));
  const NodeSpec& node = options.machine.node;
  const Location& where = file.groups.back().where;
  check_import_limit(1.0 * hosts.size() * node.gpus, "GPUs", options, where);
  check_import_limit(1.0 * hosts.size() * node.nics, "links", options, where);
  std::vector<std::string> names;
  names.reserve(hosts.size());
  for (const auto& [key, host] : hosts) names.push_back(host.first);
  const auto chosen = chosen_hosts(options, names).value_or(std::vector<bool>(names.size(), true));

  std::vector<double> nics_on(file.groups.size());
  std::vector<std::string> dropped;
  std::size_t at = 0;
  for (const auto& [key, host] : hosts) {
    const auto& [name, leaves] = host;
    (chosen[at] ? wiring.hosts : dropped).push_back(name);
    const auto index = static_cast<std::uint32_t>(wiring.hosts.size() - 1);
    const auto nics = std::max<std::size_t>(node.nics, leaves.size());
    for (std::uint32_t rail = 0; rail < nics; ++rail) {
      const auto leaf = leaves[rail * leaves.size() / nics];
      ++nics_on[leaf];
      if (chosen[at])
        wiring.wires.push_back({{WireEnd::Kind::nic, index, rail}, switch_end(leaf), speed});
    }
    if (chosen[at++] && !wiring.nvlink_domains.empty())
      wiring.nvlink_domains[leaves.front()].push_back(index);
  }
  wiring.leave_out("hosts that --hosts does not name", std::move(dropped));
  wiring.assume(fmt::format("NICs in each host: {}, spread evenly over the switches that list it",
                            node.nics));
  return nics_on;
}

/// From the leaves up, each switch shares among its parents as many cables as enter it from below.
void add_slurm_uplinks(const std::vector<SlurmGroup>& groups, std::vector<double> below,
                       const ImportOptions& options, WireSpeed speed, Wiring& wiring) {
  const auto parents = slurm_parents(groups);
  std::vector<std::size_t> waiting;
  std::vector<std::size_t> ready;
  for (const auto& group : groups) {
    if (group.children.empty()) ready.push_back(waiting.size());
    waiting.push_back(group.children.size());
  }
  // The file counts no cables, so a leaf with fewer hosts is not short of any.
  const double fullest = std::ranges::max(below);
  for (const std::size_t leaf : ready) below[leaf] = fullest;
  double all = wiring.wires.size();
  while (!ready.empty()) {
    const auto at = ready.back();
    ready.pop_back();
    const double thinning = groups[at].children.empty() ? options.oversubscription.value_or(1) : 1;
    for (const auto parent : parents[at]) {
      const double cables = std::max(1.0, std::ceil(below[at] / thinning / parents[at].size()));
      check_import_limit(all += cables, "links", options, groups[at].where);
      wiring.wires.push_back({switch_end(at), switch_end(parent), speed, std::llround(cables)});
      below[parent] += cables;
      if (--waiting[parent] == 0) ready.push_back(parent);
    }
  }
  for (std::size_t at = 0; at < groups.size(); ++at) {
    if (waiting[at] == 0) continue;
    throw BadInput{groups[at].where,
                   fmt::format("the switches below {} form a loop", in_quotes(groups[at].name)),
                   "Switches= lists only a switch's children"};
  }
  wiring.assume(fmt::format(
      "uplinks are parallel cables, oversubscribed {}:1 at the fullest leaf and not above "
      "(--oversubscription)",
      options.oversubscription.value_or(1)));
}

/// Blocks say nothing of a network, so each gets a leaf under one spine.
void join_slurm_blocks(SlurmFile& file, const ImportOptions& options, Wiring& wiring) {
  wiring.found.emplace_back("blocks", std::ssize(file.groups));
  if (options.machine.nodes_per_nvlink_domain > 1) {
    wiring.nvlink_domains.resize(file.groups.size());
    wiring.assume("each block is one NVLink domain");
  }
  SlurmGroup spine{"spine", file.groups.back().where};
  for (const auto& block : file.groups) spine.children.push_back(block.name);
  if (std::ranges::count(spine.children, spine.name) > 0) spine.name = "spine above blocks";
  if (file.groups.size() > 1) file.groups.push_back(std::move(spine));
  wiring.assume("each block has one leaf switch, and one spine joins them");
}

}  // namespace

Wiring read_slurm_topology(std::string_view text, const Location& file,
                           const ImportOptions& options) {
  auto slurm = parse_slurm_file(text, file, options);
  if (slurm.groups.empty())
    throw BadInput{file, "there is no switch or block", "each has a line of its own"};
  Wiring wiring;
  assume_node(options, wiring);
  const WireSpeed speed{assume_bandwidth(options, "each cable", wiring),
                        assume_latency(options, wiring)};
  if (*slurm.has_blocks) {
    join_slurm_blocks(slurm, options, wiring);
  } else {
    std::int64_t edges = 0;
    for (const auto& group : slurm.groups) edges += std::ssize(group.children);
    wiring.found = {{"switches", std::ssize(slurm.groups)}, {"switch_links", edges}};
  }
  for (const auto& group : slurm.groups) wiring.switches.push_back({group.name});
  add_slurm_uplinks(slurm.groups, plug_slurm_hosts(slurm, options, speed, wiring), options, speed,
                    wiring);
  wiring.leave_out("topologies that are not the cluster's default", slurm.other_topologies);
  if (slurm.has_link_speed) wiring.left_out.push_back({"LinkSpeed, which has no unit"});
  if (!slurm.block_sizes.empty()) {
    wiring.left_out.push_back(
        {fmt::format("BlockSizes {}, which guide the scheduler and name no cables",
                     fmt::join(slurm.block_sizes, ","))});
  }
  return wiring;
}

}  // namespace collsim
