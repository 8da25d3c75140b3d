#include "configs/scenario_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "configs/keys/keys.hpp"
#include "configs/readers/blueprint_reader.hpp"
#include "configs/readers/campaign_reader.hpp"
#include "configs/readers/collective_reader.hpp"
#include "configs/readers/explicit_cluster.hpp"
#include "configs/readers/faults_reader.hpp"
#include "configs/readers/fleet_reader.hpp"
#include "configs/readers/jobs_reader.hpp"
#include "configs/readers/library_reader.hpp"
#include "configs/readers/part_names.hpp"
#include "configs/sweeps/plan_reader.hpp"
#include "configs/values/field.hpp"
#include "configs/values/names.hpp"
#include "configs/values/numbers.hpp"
#include "configs/values/quantities.hpp"
#include "sim/workloads/one_call.hpp"
#include "topologies/cluster.hpp"

namespace collsim {
namespace {

std::vector<Flow> read_flows(const Field& field, PartNames& names) {
  std::vector<Flow> flows;
  for (const auto& item : field.items()) {
    const Section section{item, keys::flow};
    Flow flow{.from = names.one_gpu(section.need("from", "0")),
              .to = names.one_gpu(section.need("to", "1")),
              .size = read_size(section.need("size", "1 GB"))};
    section.read("start", flow.start, read_time);
    if (flow.from == flow.to) {
      section.refuse(
          "this flow runs from " + in_quotes(names.cluster().name(flow.to)) + " to itself",
          "'from' and 'to' are two different GPUs");
    }
    flows.push_back(flow);
  }
  if (flows.empty()) field.must_be("one or more flows", "for example {from: 0, to: 1, size: 1 GB}");
  return flows;
}

Routing read_routing(const Field& field) { return read_choice<Routing>(field, routing_names); }

Lossless read_lossless(const Field& field) {
  if (field.tree()->kind != YamlNode::Kind::mapping)
    field.must_be("false, or give a switch's buffer", "for example {buffer: 32 MiB}");
  const Section section{field, keys::lossless};
  const auto read_room = [](const Field& size) {
    if (read_size(size) < packet_size)
      size.must_be("at least a packet of 4 KiB", "for example 32 MiB");
    return read_size(size);
  };
  Lossless fabric{read_room(section.need("buffer", "32 MiB"))};
  section.read("window", fabric.window, read_room);
  return fabric;
}

/// What both kinds of cluster say of their traffic.
Cluster with_flow_control(Cluster cluster, const Section& section) {
  section.read("failover", cluster.fails_over, read_boolean);
  if (const auto field = section.find("lossless");
      field && lower_case(field->tree()->text) != "false")
    cluster.lossless = read_lossless(*field);
  if (const auto field = section.find("loss_recovery"))
    cluster.loss_recovery = read_choice<LossRecovery>(*field, keys::loss_recovery_names,
                                                      {{"selective_repeat", "selective"}});
  return cluster;
}

/// An explicit or a generated cluster. Throws BadInput, or a generator's InvalidConfig.
Cluster read_cluster(const Field& field, ParseContext& context) {
  const Section section{field, keys::cluster};
  auto routing = Routing::ecmp;
  section.read("routing", routing, read_routing);

  if (section.has("nodes") ||
      !(section.has("gpus") || section.has("hosts") || section.has("links"))) {
    section.forbid({"gpus", "hosts", "nvlink_domains", "switches", "links"}, "a generated cluster",
                   "draw a cluster with gpus, switches and links, or generate one with nodes");
    section.forbid({"sharp", "transport"}, "a generated cluster", "put it under 'network'");
    auto blueprint = read_blueprint(section, context);
    blueprint.routing = routing;
    Cluster cluster = build_cluster(blueprint, context.limits.cluster);
    if (blueprint.network)
      cluster.network = keys::network_type_names.at(std::size_t(blueprint.network->type));
    warn_of_absent_parts(section, blueprint, context);
    return with_flow_control(std::move(cluster), section);
  }
  section.forbid({"network", "sites"}, "an explicit cluster",
                 "draw a cluster with gpus, switches and links, or generate one with nodes");
  if (!section.has("hosts")) {
    section.forbid({"node", "nodes_per_nvlink_domain", "nvlink_domains"}, "an explicit cluster",
                   "name 'hosts' in place of 'gpus', and each is such a node");
  }
  auto cluster = read_explicit_cluster(section, context.limits.cluster);
  cluster.routing = routing;
  section.read("transport", cluster.transport, read_transport);
  if (const auto sharp = section.find("sharp"))
    keys::sharp.fill({*sharp, keys::sharp}, cluster.sharp);
  if (std::ranges::none_of(cluster.vertices, &Vertex::reduces))
    context.warn_unused(section, "sharp", "where no switch has 'sharp: true'");
  return with_flow_control(std::move(cluster), section);
}

/// Checked before any other key, which a later version may have added.
void check_version(const YamlNode& root) {
  const auto* entry = root.find("version");
  if (entry == nullptr) return;
  const Field version{"version", entry->value, entry->value_location()};
  if (read_float(version) != 1) version.must_be("1", "this collsim reads no other version");
}

Section top_section(const Document& document) {
  YamlNode root = *document.root();
  check_version(root);
  // As in Compose files, such keys only hold anchors.
  std::erase_if(root.entries, [](const YamlEntry& entry) { return entry.key.starts_with("x-"); });
  return {{"the scenario", as_tree(std::move(root)), document.root()->where}, keys::scenario};
}

std::int64_t read_trials(const Field& field, std::int64_t limit) {
  const auto trials = read_integer(field, 1, std::numeric_limits<std::int64_t>::max());
  if (trials > limit) {
    field.refuse(fmt::format("{} trials are past the limit of {}", trials, limit),
                 "--max-trials lifts the limit");
  }
  return trials;
}

Workload read_workload(const Section& top, const Scenario& so_far, PartNames& names,
                       ParseContext& context) {
  const auto field = top.one_of({"collective", "flows", "steps", "training", "jobs"});
  if (field.name() == "flows") {
    top.forbid({"iterations"}, "flows", "list each flow as often as it runs");
    return workload_of(read_flows(field, names));
  }
  if (field.name() == "collective") {
    top.forbid({"iterations"}, "a scenario with one collective", "put it inside 'collective'");
    return workload_of(read_collective(field, names, context));
  }
  Workload jobs = read_jobs(field, so_far, names, context);
  top.read("iterations", jobs.iterations, read_iterations, so_far.cluster->gpus());
  return jobs;
}

/// A scenario without its workload.
Scenario read_site(const Section& top, std::shared_ptr<const Cluster> cluster,
                   ParseContext& context) {
  Scenario site{.cluster = std::move(cluster)};
  site.nccl = read_library(top.find("library"), *site.cluster, context);
  top.read("seed", site.seed, read_whole_number, 0, std::numeric_limits<std::uint64_t>::max());
  return site;
}

}  // namespace

bool has_fleet(const Document& document) { return document.root()->find("fleet") != nullptr; }

Fleet read_fleet(const Document& document, std::shared_ptr<const Cluster> cluster,
                 ParseContext& context) {
  const auto top = top_section(document);
  top.forbid({"collective", "flows", "steps", "training", "jobs", "iterations"},
             "a scenario with a 'fleet'", "give each of the fleet's jobs its own workload");
  top.forbid({"faults"}, "a scenario with a 'fleet'", "give 'mtbf' or 'outages' under 'campaign'");
  top.forbid({"trials"}, "a scenario with a 'fleet'",
             "sweep over 'seed', or give it a longer 'duration'");
  Fleet fleet = locating_errors(document, [&] {
    return read_fleet(top.need("fleet", ""), read_site(top, std::move(cluster), context), context);
  });
  if (const auto field = top.find("campaign")) {
    const Section campaign{*field, keys::campaign};
    campaign.forbid({"tokens", "steps"}, "a campaign beside a 'fleet'",
                    "each job has its own 'duration'");
    fleet.hardships = read_hardships(campaign, fleet.site, context);
  }
  return fleet;
}

void check_top_keys(const Document& document) { top_section(document); }

Cluster read_cluster(const Document& document, ParseContext& context) {
  const auto field = top_section(document).need("cluster", "{nodes: 1, node: dgx-h100}");
  return locating_errors(document, [&] { return read_cluster(field, context); });
}

Scenario read_scenario(const Document& document, ParseContext& context) {
  auto cluster = std::make_shared<const Cluster>(read_cluster(document, context));
  return read_scenario(document, std::move(cluster), context);
}

Scenario read_scenario(const Document& document, std::shared_ptr<const Cluster> cluster,
                       ParseContext& context) {
  const auto top = top_section(document);
  top.forbid({"fleet"}, "this command", "run, sweep and plan take a fleet");
  Scenario scenario = read_site(top, std::move(cluster), context);
  top.read("trials", scenario.trials, read_trials, context.limits.trials);

  PartNames names{*scenario.cluster};
  scenario.workload = read_workload(top, scenario, names, context);
  if (const auto faults = top.find("faults")) {
    scenario.faults = read_faults(*faults, scenario, names, context);
  }
  if (const auto campaign = top.find("campaign")) {
    scenario.campaign = std::make_shared<const Campaign>(
        read_campaign(*campaign, scenario, read_prices(document), context));
  }
  return scenario;
}

}  // namespace collsim
