#include "configs/importers/clusters/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "configs/document/yaml_node.hpp"
#include "configs/keys/keys.hpp"

namespace collsim {

namespace {

/// GPUs that all reach each other by NVLink, of each in turn with its first peers.
std::vector<std::vector<int>> nvlink_groups(const HostTopology& host) {
  std::vector<std::vector<int>> groups;
  for (int gpu = 0; gpu < std::ssize(host.peers); ++gpu) {
    const auto own = std::ranges::find_if(groups, [&](const std::vector<int>& group) {
      return std::ranges::all_of(group, [&](int peer) { return host.peers[gpu].contains(peer); });
    });
    (own == groups.end() ? groups.emplace_back() : *own).push_back(gpu);
  }
  std::erase_if(groups, [](const std::vector<int>& group) { return group.size() < 2; });
  return groups;
}

/// Names the pairs that `groups` misses, or that have fewer links than the rest.
void note_uneven_nvlink(const HostTopology& host, const std::vector<std::vector<int>>& groups,
                        Wiring& notes) {
  int most = 0;
  for (const auto& peers : host.peers) {
    for (const auto& [peer, links] : peers) most = std::max(most, links);
  }
  std::vector<std::string> apart;
  std::vector<std::string> thin;
  for (int gpu = 0; gpu < std::ssize(host.peers); ++gpu) {
    for (const auto& entry : host.peers[gpu]) {
      const auto has_both = [&](const std::vector<int>& group) {
        return std::ranges::count(group, gpu) + std::ranges::count(group, entry.first) == 2;
      };
      if (entry.first < gpu) continue;
      const std::string pair = fmt::format("GPU{} to GPU{}", gpu, entry.first);
      if (std::ranges::none_of(groups, has_both))
        apart.push_back(pair);
      else if (entry.second < most)
        thin.push_back(pair);
    }
  }
  notes.leave_out("NVLink between groups that it does not wholly join", std::move(apart));
  notes.leave_out(fmt::format("that some GPUs have fewer than {} NVLinks between them", most),
                  std::move(thin));
}

constexpr int nvlinks_of_a100 = 12;

/// Each after a comma.
std::string nvlink_keys(const HostTopology& host, const std::string& model, Wiring& notes) {
  std::string text;
  const auto groups = nvlink_groups(host);
  note_uneven_nvlink(host, groups, notes);
  const bool is_bridged = host.interconnect == Interconnect::pcie && !groups.empty();
  if (is_bridged) {
    text += fmt::format(", interconnect: {}, nvlink_groups: {}",
                        host.has_nvswitch ? "switch" : "mesh", groups);
  } else if (host.interconnect && host.gpus > 1) {
    text += fmt::format(", interconnect: {}",
                        keys::interconnect_names.at(std::size_t(*host.interconnect)));
  } else if (host.gpus > 1) {
    notes.assume("NVLink is as usual for the model, as the file does not show it");
  }
  // NVLink 3 and 4 carry 25 GB/s a link, and NVLink 5 twice that.
  const int whole = model == "a100" ? nvlinks_of_a100 : 18;
  if (host.nvlinks > 0 && (model.empty() || host.nvlinks != whole))
    text += fmt::format(", nvlink: {{bandwidth: {} GB/s}}",
                        host.nvlinks * (model.find('b') == std::string::npos ? 25 : 50));
  return text;
}

}  // namespace

YamlTree node_of(const HostTopology& host, const Location& file, Wiring& notes) {
  const std::string model =
      host.gpu_model.empty() && host.nvlinks == nvlinks_of_a100 ? "a100" : host.gpu_model;
  const char* const ask = "--node '{gpu: h100}' names one, as does 'gpu' under 'node'";
  if (model.empty() && host.gpus > 1 && host.nvlinks == 0 &&
      host.interconnect != Interconnect::pcie)
    throw BadInput{file, "this file shows neither a known GPU model nor the speed of NVLink", ask};
  if (host.gpu_model.empty())
    notes.assume(fmt::format("the GPUs are {}, as the file names no model that has a preset; {}",
                             model.empty() ? "plain, without NCCL's costs" : model, ask));
  std::string text =
      fmt::format("{{{}gpus: {}", model.empty() ? "" : "gpu: " + model + ", ", host.gpus);
  text += nvlink_keys(host, model, notes);
  // A Grace CPU reaches its GPUs by NVLink, so the way through it costs the NICs nothing.
  const bool has_grace = model.starts_with('g');
  if ((host.nics > 0 && !has_grace) || host.interconnect == Interconnect::pcie) {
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
