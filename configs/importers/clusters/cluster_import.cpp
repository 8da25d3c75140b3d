#include "configs/importers/clusters/cluster_import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <utility>

#include "configs/document/yaml_node.hpp"
#include "configs/importers/clusters/formats.hpp"
#include "configs/importers/clusters/ib_records.hpp"
#include "configs/importers/clusters/part_naming.hpp"
#include "configs/importers/clusters/slurm_file.hpp"
#include "configs/importers/megatron/job_import.hpp"
#include "configs/readers/blueprint_reader.hpp"
#include "configs/scenario_reader.hpp"

namespace collsim {
namespace {

struct TopologyFormat {
  std::string_view name;
  Wiring (*read)(std::string_view, const Location&, const ImportOptions&) = nullptr;
};

std::optional<TopologyFormat> format_shown_by(std::string_view line, bool is_first) {
  if (opens_ib_record(line) || lists_ib_port(line)) return {{"ibnetdiscover", read_ibnetdiscover}};
  const auto plain = plain_spelling(line.substr(0, line.find('#')));
  if (plain.starts_with("switchname") || plain.starts_with("blockname") ||
      names_slurm_topology(line)) {
    return {{"slurm", read_slurm_topology}};
  }
  if (plain.find("npuscount") != std::string::npos) return {{"astra-sim", read_astra_network}};
  const auto words = blank_parted_words(line);
  if (is_first && words.size() >= 3 && std::all_of(words.begin(), words.begin() + 3, all_digits)) {
    return {{is_ns3_header(words) ? "ns3" : "simai", read_simai_topology}};
  }
  return std::nullopt;
}

std::optional<TopologyFormat> format_of(std::string_view text) {
  std::optional<TopologyFormat> format;
  bool is_first = true;
  each_topology_line(text, {}, [&](std::string_view line, const Location&) {
    if (!format) format = format_shown_by(line, std::exchange(is_first, false));
  });
  return format;
}

TopologyFormat recognise_topology(std::string_view text, const Location& file) {
  if (const auto format = format_of(text)) return *format;
  throw BadInput{file, "this is no topology file or job that collsim knows",
                 "it reads the output of ibnetdiscover, Slurm's topology.conf and topology.yaml, "
                 "SimAI and ns-3 topologies, ASTRA-sim's network YAML, NCCL's topology XML, "
                 "nvidia-smi topo -m, and Megatron's logs and launch scripts"};
}

/// Says which flags the format has no use for.
void note_idle_flags(std::string_view format, const ImportOptions& options, Wiring& wiring) {
  const auto idle = [&](bool given, std::string_view flag) {
    const bool used = std::ranges::any_of(wiring.assumed, [&](const ImportNote& note) {
      return note.text.find(flag) != std::string::npos;
    });
    if (given && !used)
      wiring.left_out.push_back({fmt::format("{}, which this file does not need", flag)});
  };
  idle(options.bandwidth.has_value(), "--bandwidth");
  idle(options.latency.has_value(), "--latency");
  idle(options.oversubscription.has_value(), "--oversubscription");
  idle(options.hosts && format != "ibnetdiscover" && format != "slurm", "--hosts");
}

/// A machine's NVLink spans hosts only where the file does not say how far it reaches.
void settle_domains(const ImportOptions& options, Wiring& wiring) {
  const int size = options.machine.nodes_per_nvlink_domain;
  if (size == 1 || !wiring.nvlink_domains.empty()) return;
  const bool file_has_nvlink = wiring.node != options.node;
  if (!file_has_nvlink) {
    return wiring.assume(fmt::format("each {} hosts in a row are one NVLink domain", size));
  }
  for (std::uint32_t host = 0; host < wiring.hosts.size(); ++host) {
    wiring.nvlink_domains.push_back({host});
  }
}

/// `nics` has told the importer how many cables to draw; an explicit host has those that are
/// listed.
void drop_nic_count(Wiring& wiring) {
  if (!wiring.node) return;
  YamlNode node = *wiring.node;
  std::erase_if(node.entries,
                [](const YamlEntry& entry) { return plain_key(entry.key) == "nics"; });
  wiring.node = as_tree(std::move(node));
}

void give_plain_names(Wiring& wiring) {
  NameGiver giver;
  ImportNote changed{"names that are not plain, or not unique, are changed"};
  const auto rename = [&](std::string& name) {
    auto plain = giver.give(name);
    if (plain != name) changed.names.push_back(fmt::format("{} to {}", in_quotes(name), plain));
    name = std::move(plain);
  };
  for (auto& host : wiring.hosts) rename(host);
  for (auto& one : wiring.switches) rename(one.name);
  if (!changed.names.empty()) wiring.assumed.push_back(std::move(changed));
}

/// For each host, whether it is in the largest group that cables join.
std::vector<bool> hosts_on_mainland(const Wiring& wiring) {
  const auto hosts = wiring.hosts.size();
  boost::disjoint_sets_with_storage<> joined{hosts + wiring.switches.size()};
  const auto vertex = [&](WireEnd end) {
    return end.index + (end.kind == WireEnd::Kind::network_switch ? hosts : 0);
  };
  for (const ImportedCable& wire : wiring.wires) joined.union_set(vertex(wire.a), vertex(wire.b));
  for (const auto& domain : wiring.nvlink_domains) {
    for (const auto host : domain) joined.union_set(host, domain.front());
  }
  std::vector<std::size_t> sizes(hosts + wiring.switches.size());
  for (std::size_t host = 0; host < hosts; ++host) ++sizes[joined.find_set(host)];
  const std::size_t mainland = std::ranges::max_element(sizes) - sizes.begin();
  std::vector<bool> kept(hosts);
  for (std::size_t host = 0; host < hosts; ++host) kept[host] = joined.find_set(host) == mainland;
  return kept;
}

void drop_unreachable_hosts(Wiring& wiring) {
  const auto kept = hosts_on_mainland(wiring);
  std::vector<std::uint32_t> new_index;
  std::vector<std::string> hosts;
  std::vector<std::string> dropped;
  for (std::size_t host = 0; host < kept.size(); ++host) {
    new_index.push_back(static_cast<std::uint32_t>(hosts.size()));
    (kept[host] ? hosts : dropped).push_back(std::move(wiring.hosts[host]));
  }
  wiring.hosts = std::move(hosts);
  const auto on_host = [](WireEnd end) { return end.kind != WireEnd::Kind::network_switch; };
  std::erase_if(wiring.wires, [&](const ImportedCable& wire) {
    return (on_host(wire.a) && !kept[wire.a.index]) || (on_host(wire.b) && !kept[wire.b.index]);
  });
  for (ImportedCable& wire : wiring.wires) {
    for (WireEnd* end : {&wire.a, &wire.b}) {
      if (on_host(*end)) end->index = new_index[end->index];
    }
  }
  for (auto& domain : wiring.nvlink_domains) {
    std::erase_if(domain, [&](std::uint32_t host) { return !kept[host]; });
    for (auto& host : domain) host = new_index[host];
  }
  wiring.leave_out("hosts that no cables join to the rest", std::move(dropped));
}

std::string notes_as_comments(std::string_view title, const std::vector<ImportNote>& notes) {
  constexpr std::size_t room = 200;
  std::string text = notes.empty() ? "" : fmt::format("# {}:\n", title);
  for (const auto& note : notes) text += fmt::format("#   {}\n", note_text(note, room));
  return text;
}

std::optional<HostTopology> read_host(std::string_view text, const Location& file) {
  const auto host = read_nccl_topology(text, file);
  return host ? host : read_nvidia_smi_matrix(text, file);
}

/// A generated cluster of one such host, which `cluster.nodes` scales.
ImportedCluster import_host(std::string_view format, HostTopology host, const Location& file,
                            const ImportOptions& options) {
  Wiring notes{.found = {{"gpus", host.gpus},
                         {"network_ports", host.ports},
                         {"nvlinks_a_gpu", host.nvlinks}}};
  if (!options.machine.node.gpu_model.empty()) host.gpu_model = options.machine.node.gpu_model;
  if (options.node && options.node->entries.size() > 1)
    notes.assume("of --node, only the GPU model and NVLink's reach count: the file gives the rest");
  YamlNode node = *node_of(host, file, notes);
  std::string network;
  if (host.nics > 0) {
    node.put({"nics", file, scalar_tree(std::to_string(host.nics), file)});
    const Bandwidth rate =
        host.nic_bandwidth ? *host.nic_bandwidth : assume_bandwidth(options, "each NIC", notes);
    network = fmt::format("  network: {{type: rail_optimized, bandwidth: {}, latency: {}}}\n",
                          exact_text(rate), exact_text(assume_latency(options, notes)));
    notes.assume("the network is rail_optimized; --set cluster.nodes= joins more hosts by it");
  }
  if (const int domain = std::max(host.hosts, options.machine.nodes_per_nvlink_domain);
      domain > 1) {
    if (host.interconnect == Interconnect::pcie)
      notes.left_out.push_back({"NVLink between hosts, as not every GPU of this one is on it"});
    else
      network.insert(0, fmt::format("  nodes_per_nvlink_domain: {}\n", domain));
  }
  const auto yaml = fmt::format("cluster:\n  nodes: {}\n  node: {}\n{}", host.hosts,
                                to_yaml_line(as_tree(std::move(node))), network);
  return read_back(format, std::move(notes), yaml, file, options);
}

/// `--node` may name a file that shows a host.
YamlTree node_named_by(const Field& field, const InputFiles& files, ImportOptions& options) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(field.text(), ignored))
    return parse_yaml(field.text(), field.where());
  const auto host = read_host(files.text(field.text(), field.where()),
                              Location::whole(std::string{field.text()}));
  if (!host)
    field.refuse("this file shows no host",
                 "give NCCL's topology XML, or the output of nvidia-smi topo -m");
  options.bandwidth = host->nic_bandwidth;
  Wiring notes;
  YamlNode node = *node_of(*host, field.where(), notes);
  if (host->hosts > 1)
    notes.left_out.push_back({"NVLink between the hosts of --node, which is one host"});
  options.node_assumed = std::move(notes.assumed);
  options.node_left_out = std::move(notes.left_out);
  if (host->nics > 0)
    node.put({"nics", field.where(), scalar_tree(std::to_string(host->nics), field.where())});
  return as_tree(std::move(node));
}

}  // namespace

ImportedCluster read_back(std::string_view format, Wiring wiring, const std::string& text,
                          const Location& file, const ImportOptions& options) {
  note_idle_flags(format, options, wiring);
  std::ranges::copy(options.node_assumed, std::back_inserter(wiring.assumed));
  std::ranges::copy(options.node_left_out, std::back_inserter(wiring.left_out));
  auto yaml = fmt::format("# Written by collsim import, from the {} format.\n", format) +
              notes_as_comments("Assumed", wiring.assumed) +
              notes_as_comments("Left out", wiring.left_out) + text;
  try {
    ParseContext context{{.cluster = options.limits}};
    const auto document = Document::parse(yaml, "imported");
    if (document.root()->find("training")) read_scenario(document, context);
    auto cluster = read_cluster(document, context);
    return {format, std::move(wiring), std::move(yaml), std::move(cluster)};
  } catch (const BadInput& error) {
    throw BadInput{file, error.diagnostic.problem, error.diagnostic.hint};
  }
}

std::string note_text(const ImportNote& note, std::size_t room) {
  std::string names;
  for (const auto& range : as_ranges(note.names)) {
    names += names.empty() ? " (" : ", ";
    const bool fits = names.size() + range.size() <= room;
    names += fits ? range : "... --json lists all";
    if (!fits) break;
  }
  auto text = note.text + names + (names.empty() ? "" : ")");
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

bool is_topology_file(std::string_view text) {
  const auto has = [&](std::string_view mark) { return text.find(mark) != std::string_view::npos; };
  return !has("cluster:") && (format_of(text) || has("<system") || has("GPU0"));
}

void read_import_node(const Field& field, const InputFiles& files, ImportOptions& options) {
  options.node = node_named_by(field, files, options);
  YamlNode cluster{.kind = YamlNode::Kind::mapping};
  cluster.put({"node", field.where(), options.node});
  options.machine =
      read_machines({{"cluster", as_tree(std::move(cluster)), field.where()}, {"node"}});
  if (options.machine.node.gpus > 1 && options.machine.node.nvlink.bandwidth == Bandwidth{}) {
    field.refuse("these GPUs share NVLink, but its speed is unknown",
                 "name a GPU model, as in --node '{gpu: h100, gpus: 8}'");
  }
}

ImportedCluster import_cluster(std::string_view text, const Location& file,
                               const ImportOptions& options) {
  if (auto job = import_job(without_colours(std::string{text}), file, options)) return *job;
  if (const auto host = read_host(text, file))
    return import_host(trimmed(text).starts_with('<') ? "nccl-xml" : "nvidia-smi", *host, file,
                       options);
  const auto format = recognise_topology(text, file);
  Wiring wiring = format.read(text, file, options);
  if (wiring.hosts.empty())
    throw BadInput{file, "there are no hosts in this file", "check that it is whole"};
  settle_domains(options, wiring);
  drop_nic_count(wiring);
  drop_unreachable_hosts(wiring);
  give_plain_names(wiring);
  wiring.assume("routing is ecmp; 'routing: adaptive' in the cluster changes it");
  if (std::ranges::any_of(wiring.switches, &Wiring::Switch::sharp))
    wiring.assume("SHARP is unused, as by NCCL; 'library: {sharp: true}' is NCCL_COLLNET_ENABLE=1");
  const std::string yaml = wiring_yaml(wiring);
  return read_back(format.name, std::move(wiring), yaml, file, options);
}

}  // namespace collsim
