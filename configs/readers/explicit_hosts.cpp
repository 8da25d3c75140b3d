#include "configs/readers/explicit_hosts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "configs/readers/blueprint_reader.hpp"
#include "configs/values/name_ranges.hpp"
#include "topologies/hosts.hpp"

namespace collsim {

ExplicitHosts::ExplicitHosts(const Section& section, Cluster& cluster)
    : cluster_{&cluster}, machine_{read_machines(section)} {
  if (const auto node = section.find("node"); node && node->tree()->find("nics")) {
    node->refuse("'nics' does not apply to explicit hosts",
                 "a host has the NICs that 'links' names");
  }
  describe_hosts(cluster, machine_.node);
}

void ExplicitHosts::add(std::string name) {
  by_name_.emplace(lower_case(name), plugged_.size());
  plugged_.emplace_back();
  add_host(*cluster_, std::move(name), gpus_each(), 0);
}

std::vector<std::vector<std::uint32_t>> ExplicitHosts::read_domains(const Section& section) const {
  std::vector<std::vector<std::uint32_t>> domains;
  std::vector<bool> listed(plugged_.size());
  const auto field = section.find("nvlink_domains");
  if (field) {
    section.forbid({"nodes_per_nvlink_domain"}, "a cluster with 'nvlink_domains'", "keep one");
  }
  for (const auto& item : field ? field->items() : std::vector<Field>{}) {
    const auto names = expand_names(item, std::ssize(listed));
    if (!names) item.refuse("this names more hosts than there are", "check the range");
    domains.emplace_back();
    for (const auto& name : *names) {
      const auto host = by_name_.find(lower_case(name));
      if (host == by_name_.end() || listed[host->second]) {
        item.refuse(fmt::format("{} is no host, or is in a domain already", in_quotes(name)),
                    "each item names the hosts of one domain");
      }
      listed[host->second] = true;
      domains.back().push_back(host->second);
    }
  }
  const auto size = static_cast<std::uint32_t>(field ? 1 : machine_.nodes_per_nvlink_domain);
  for (std::uint32_t host = 0; host < listed.size(); ++host) {
    if (listed[host]) continue;
    if (host % size == 0) domains.emplace_back();
    domains.back().push_back(host);
  }
  return domains;
}

void ExplicitHosts::wire_nvlink(const Section& section, std::int64_t most_cables) {
  const auto domains = read_domains(section);
  for (std::uint32_t number = 0; number < domains.size(); ++number) {
    std::vector<VertexId> gpus;
    for (const auto host : domains[number]) {
      Node& node = cluster_->nodes[host];
      node.domain = number;
      gpus.insert(gpus.end(), node.gpus.begin(), node.gpus.end());
    }
    if (gpus.size() > 1) require_nvlink_speed(machine_.node);
    if (cluster_->cables.size() + nvlink_cables(machine_.node, gpus.size()) > most_cables) {
      section.refuse(
          fmt::format("NVLink takes the cluster past the limit of {} links", most_cables),
          "--max-links lifts the limit");
    }
    join_by_nvlink(*cluster_, machine_.node, gpus, number);
  }
}

std::optional<ExplicitHosts::NicName> ExplicitHosts::find_nic(const std::string& name) const {
  constexpr std::string_view joint = ".nic";
  const auto lower = lower_case(name);
  const auto at = lower.rfind(joint);
  if (at == std::string::npos) return std::nullopt;
  const auto host = by_name_.find(lower.substr(0, at));
  const auto rail = lower.substr(at + joint.size());
  if (host == by_name_.end() || !all_digits(rail) || rail.size() > 9) return std::nullopt;
  return NicName{host->second, std::stoll(rail)};
}

std::vector<ExplicitHosts::NicName> ExplicitHosts::nics_in(const Field& end,
                                                           std::int64_t most) const {
  std::vector<NicName> nics;
  if (by_name_.empty() || lower_case(end.text()).find(".nic") == std::string::npos) return nics;
  const auto names = expand_names(end, most);
  if (!names) end.refuse("this names more NICs than a cluster may have", "check the range");
  if (std::ranges::none_of(*names, [&](const auto& name) { return find_nic(name).has_value(); })) {
    return nics;
  }
  for (const auto& name : *names) {
    const auto nic = find_nic(name);
    if (!nic) {
      end.refuse(fmt::format("{} is no host's NIC", in_quotes(name)),
                 fmt::format("NICs are named like {}.nic0", cluster_->nodes.front().name));
    }
    nics.push_back(*nic);
  }
  return nics;
}

void ExplicitHosts::plug(const Field& end, NicName nic, VertexId leaf, const LinkSpec& spec) {
  const Node& node = cluster_->nodes[nic.host];
  if (cluster_->vertices[leaf].role < Role::leaf) {
    end.refuse(fmt::format("a NIC is linked to {}", in_quotes(cluster_->name(leaf))),
               "a NIC plugs into one of 'switches'; link GPUs to each other by their own names");
  }
  if (!plugged_[nic.host].emplace(nic.rail, cluster_->cables.size()).second) {
    end.refuse(fmt::format("{}.nic{} has two cables", node.name, nic.rail),
               "give each port a NIC number of its own");
  }
  cluster_->cables.push_back({.a = node.gpus.front(), .b = leaf, .spec = spec});
}

void ExplicitHosts::attach_nics(const Field& links) {
  for (std::size_t host = 0; host < plugged_.size(); ++host) {
    Node& node = cluster_->nodes[host];
    const auto count = static_cast<int>(plugged_[host].size());
    for (const auto& [rail, cable] : plugged_[host]) {
      if (rail != std::ssize(node.nics)) {
        links.refuse(fmt::format("{0}.nic{1} has a cable, but {0}.nic{2} has none", node.name, rail,
                                 node.nics.size()),
                     "number each host's NICs from 0, without gaps");
      }
      const VertexId gpu = gpu_beside_nic(node, rail, count);
      LinkSpec& spec = cluster_->cables[cable].spec;
      spec = behind_pcie(spec, machine_.node, count);
      const Bandwidth speed = spec.bandwidth;
      const VertexId port =
          count < gpus_each() ? add_shared_nic(*cluster_, node, rail, count, speed) : gpu;
      cluster_->cables[cable].a = port;
      node.nics.push_back({gpu, cable});
    }
  }
}

}  // namespace collsim
