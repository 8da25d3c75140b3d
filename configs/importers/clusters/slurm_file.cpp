#include "configs/importers/clusters/slurm_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "configs/document/yaml_node.hpp"
#include "configs/importers/clusters/formats.hpp"
#include "configs/values/name_ranges.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

/// The `Key=value` pairs of a line. Blanks may stand around the sign and after a comma.
YamlTree slurm_pairs(std::string_view line, const Location& where) {
  std::vector<std::string> pairs;
  for (const auto word : blank_parted_words(line)) {
    const bool goes_on =
        !pairs.empty() && (word.starts_with('=') || pairs.back().ends_with(',') ||
                           (pairs.back().ends_with('=') && word.find('=') == std::string::npos));
    (goes_on ? pairs.back() : pairs.emplace_back()) += word;
  }
  constexpr std::size_t most_pairs = 16;
  YamlNode node{.kind = YamlNode::Kind::mapping, .where = where};
  for (auto& pair : pairs) {
    std::erase(pair, '"');
    const auto sign = pair.find('=');
    const auto key = pair.substr(0, sign);
    if (sign == std::string::npos || node.find(key) || node.entries.size() == most_pairs) {
      throw BadInput{where, fmt::format("expected a new Key=value, not {}", in_quotes(pair)),
                     "a line reads SwitchName=s0 Nodes=n[0-7]; paste in what Include names"};
    }
    node.put({key, where, scalar_tree(pair.substr(sign + 1), where)});
  }
  return as_tree(std::move(node));
}

std::vector<std::string> slurm_names(const Section& group, std::string_view key,
                                     const ImportOptions& options, SlurmFile& file) {
  const auto field = group.find(key);
  if (!field || field->text().empty() || field->text() == "(null)") return {};
  auto names = expand_names(*field, options.limits.gpus - file.names);
  if (!names) {
    field->refuse(fmt::format("the file lists more than {} names", options.limits.gpus),
                  "--max-gpus lifts the limit");
  }
  file.names += std::ssize(*names);
  return *std::move(names);
}

void read_slurm_line(const Section& line, const ImportOptions& options, SlurmFile& file) {
  // `scontrol show topology` also lists the unions of blocks that the scheduler uses.
  if (line.has("AggregatedBlock")) return;
  if (const auto sizes = line.find("BlockSizes")) {
    for (const auto size : split_at(sizes->text(), ',')) {
      const Field field{"BlockSizes", scalar_tree(std::string{size}, line.where()), line.where()};
      file.block_sizes.push_back(read_integer(field, 1, options.limits.gpus));
    }
    if (line.tree()->entries.size() == 1) return;
  }
  const auto name = line.one_of({"SwitchName", "BlockName"});
  if (name.text().empty()) name.refuse("this name is empty", "write it after the = sign");
  if (file.has_blocks.value_or(line.has("BlockName")) != line.has("BlockName")) {
    name.refuse("this file has both switches and blocks", "Slurm reads one kind; keep that one");
  }
  file.has_blocks = line.has("BlockName");
  file.has_link_speed = file.has_link_speed || line.has("LinkSpeed");
  // `scontrol show topology` lists under an upper switch all the nodes below it.
  auto children = slurm_names(line, "Switches", options, file);
  auto nodes =
      children.empty() ? slurm_names(line, "Nodes", options, file) : std::vector<std::string>{};
  if (!children.empty() && line.has("Nodes") && !line.has("Level")) {
    line.refuse("this switch has both Nodes and Switches", "Slurm takes one of the two");
  }
  file.groups.push_back(
      {std::string{name.text()}, line.where(), std::move(nodes), std::move(children)});
}

SlurmFile parse_slurm_conf(std::string_view text, const Location& origin,
                           const ImportOptions& options) {
  SlurmFile file;
  std::string whole;
  const auto read = [&](const Location& where) {
    read_slurm_line({{"topology.conf", slurm_pairs(whole, where), where},
                     {"SwitchName", "Switches", "Nodes", "LinkSpeed", "Level", "BlockName",
                      "BlockSizes", "BlockIndex", "BlockSize", "AggregatedBlock"}},
                    options, file);
    whole.clear();
  };
  each_topology_line(text, origin, [&](std::string_view line, const Location& where) {
    whole += trimmed(line.substr(0, line.find('#')));
    whole.ends_with('\\') ? whole.pop_back() : read(where);
  });
  if (!whole.empty()) read(origin);
  return file;
}

/// The one that Slurm gives partitions that name none.
Section default_slurm_topology(const Field& list, SlurmFile& file) {
  std::vector<Section> all;
  for (const Field& item : list.items())
    all.push_back(
        {item, {"topology", "cluster_default", "tree", "block", "flat", "ring", "torus3d"}});
  if (all.empty()) list.must_be("one or more topologies", "each starts with '- topology:'");
  auto chosen = std::ranges::find_if(all, [](const Section& one) {
    const auto flag = one.find("cluster_default");
    return flag && read_boolean(*flag);
  });
  if (chosen == all.end()) chosen = all.begin();
  for (auto other = all.begin(); other != all.end(); ++other) {
    if (other != chosen) file.other_topologies.emplace_back(other->need("topology", "a").text());
  }
  return *chosen;
}

SlurmFile parse_slurm_yaml(std::string_view text, const Location& origin,
                           const ImportOptions& options) {
  SlurmFile file;
  const Section topology = default_slurm_topology(
      {"topology.yaml", parse_yaml(text, {origin.origin, 1, 1}), origin}, file);
  file.has_blocks = topology.has("block");
  if (!topology.has("block") && !topology.has("tree")) {
    topology.refuse("the default topology is no tree and has no blocks",
                    "set 'cluster_default: true' on one that says how nodes are wired");
  }
  const Section body{topology.one_of({"tree", "block"}), {"switches", "blocks", "block_sizes"}};
  if (const auto sizes = body.find("block_sizes")) {
    for (const Field& size : sizes->items())
      file.block_sizes.push_back(read_integer(size, 1, options.limits.gpus));
  }
  for (const Field& item : body.one_of({"switches", "blocks"}).items()) {
    const Section group{item, {"switch", "block", "children", "nodes"}};
    if (group.has("children"))
      group.forbid({"nodes"}, "a switch with children", "Slurm takes one of the two");
    file.groups.push_back({std::string{group.one_of({"switch", "block"}).text()}, group.where(),
                           slurm_names(group, "nodes", options, file),
                           slurm_names(group, "children", options, file)});
  }
  return file;
}

}  // namespace

bool names_slurm_topology(std::string_view line) {
  return std::ranges::any_of(
      Words{"- topology:", "- cluster_default:", "- tree:", "- block:", "- flat:"},
      [&](std::string_view start) { return line.starts_with(start); });
}

SlurmFile parse_slurm_file(std::string_view text, const Location& origin,
                           const ImportOptions& options) {
  bool is_yaml = false;
  each_topology_line(text, origin, [&](std::string_view line, const Location& /*where*/) {
    is_yaml = is_yaml || names_slurm_topology(line);
  });
  return (is_yaml ? parse_slurm_yaml : parse_slurm_conf)(text, origin, options);
}

}  // namespace collsim
