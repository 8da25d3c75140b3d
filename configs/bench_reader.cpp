#include "configs/bench_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "configs/document/diagnostic.hpp"
#include "configs/readers/presets.hpp"
#include "configs/scenario_reader.hpp"
#include "configs/values/numbers.hpp"
#include "sim/libraries/nccl/algorithms.hpp"
#include "sim/libraries/nccl/nccl.hpp"
#include "sim/workloads/one_call.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

struct Variable {
  enum class Form : std::uint8_t { as_it_is, enables, disables };
  std::string_view name;
  std::string_view key;  // under `library`; empty where it is not modelled
  Form form = Form::as_it_is;
  std::string_view only;  // the one value that matters, of one that is not modelled
};

// In the order of applying: whether an algorithm can run depends on the others.
constexpr auto variables =
    std::to_array<Variable>({{version_key, "version"},
                             {"NCCL_NVLS_ENABLE", "nvls", Variable::Form::enables},
                             {"NCCL_COLLNET_ENABLE", "sharp", Variable::Form::enables},
                             {"NCCL_PXN_DISABLE", "pxn", Variable::Form::disables},
                             {"NCCL_IB_QPS_PER_CONNECTION", "queue_pairs"},
                             {"NCCL_MIN_NCHANNELS", "min_channels"},
                             {"NCCL_MAX_NCHANNELS", "max_channels"},
                             {"NCCL_MIN_CTAS", "min_channels"},
                             {"NCCL_MAX_CTAS", "max_channels"},
                             {"NCCL_PROTO", "protocol"},
                             {"NCCL_ALGO", "algorithm"},
                             {"NCCL_BUFFSIZE"},
                             {"NCCL_IB_DISABLE"},
                             {.name = "NCCL_MNNVL_ENABLE", .only = "0"},
                             {.name = "NCCL_NET", .only = "socket"},
                             {.name = "NCCL_NET_GDR_LEVEL", .only = "loc"},
                             {.name = "NCCL_NET_GDR_LEVEL", .only = "0"},
                             {.name = "NCCL_P2P_LEVEL", .only = "loc"},
                             {"NCCL_NCHANNELS_PER_NET_PEER"},
                             {"NCCL_P2P_DISABLE"},
                             {"NCCL_SHM_DISABLE"},
                             {"NCCL_TUNER_PLUGIN"}});

std::string value_for(const Variable& variable, const std::string& text) {
  if (variable.form == Variable::Form::as_it_is) return text;
  return (text != "0") == (variable.form == Variable::Form::enables) ? "true" : "false";
}

/// Throws where the setting cannot be read, or leaves nothing that can run.
void set_in_library(BenchSource& source, std::string_view key, const LoggedValue& value,
                    ParseContext& context) {
  const Document document =
      source.document.with({fmt::format("library.{}", key), scalar_tree(value.text, value.where)});
  ParseContext again{context.limits};
  Scenario& scenario = source.bench.scenario;
  const auto settings = read_scenario(document, scenario.cluster, again).nccl;
  Collective empty = source.bench.collective();
  empty.count = 0;
  if (key == "algorithm") empty.algorithm = Algorithm::automatic;
  if (!is_made_of_sends(empty.op) && !empty.msccl)
    std::ignore = nccl_library(*scenario.cluster, *settings)->plan(empty, {});
  source.document = document;
  scenario.nccl = settings;
  if (key == "algorithm")
    change_collective(scenario.workload,
                      [](Collective& own) { own.algorithm = Algorithm::automatic; });
  for (const Diagnostic& warning : again.warnings) {
    // A site's usual variables need not all matter to each of its runs.
    const bool matters = key == "version" || (key == "sharp" && empty.op == Operation::all_reduce);
    if (matters && warning.where.origin == value.where.origin &&
        warning.where.line == value.where.line)
      context.warnings.push_back(warning);
  }
}

/// Gives the bench's library the version and the variables that the run had. Warns of each that
/// could change its times and is left out.
void apply_logged_settings(BenchSource& source, const LoggedRun& run, ParseContext& context) {
  if (!source.bench.scenario.nccl) {
    context.warn(
        run.where,
        "the log is of NCCL, and the scenario's library is ideal, which has none of its costs",
        "name a GPU model under 'node', and use 'library: nccl'");
    return;
  }
  if (run.uses_graphs) set_in_library(source, "graphs", {"true", run.where}, context);
  for (const Variable& variable : variables) {
    const auto found = run.settings.find(std::string{variable.name});
    if (found == run.settings.end()) continue;
    const LoggedValue& value = found->second;
    const auto leave_out = [&](std::string why) {
      source.bench.unmodelled.emplace_back(variable.name);
      context.warn(value.where,
                   fmt::format("the run had {} as {}, which the prediction leaves out",
                               variable.name, in_quotes(value.text)),
                   std::move(why));
    };
    if (variable.key.empty()) {
      if (variable.only.empty() ? value.text != "0" : lower_case(value.text) == variable.only)
        leave_out("it is not modelled");
      continue;
    }
    try {
      set_in_library(source, variable.key, {value_for(variable, value.text), value.where}, context);
    } catch (const BadInput& error) {
      leave_out(error.diagnostic.problem);
    } catch (const InvalidConfig& error) {
      leave_out(error.what());
    }
  }
}

bool is_written(const Document& document, std::string_view key) {
  return descendant(document.root(), key) != nullptr;
}

Document without_key(const Document& document, const std::string& key) {
  return is_written(document, key) ? document.with({key, as_tree({})}) : document;
}

Document with_collective(Document document) {
  const auto where = document.root()->where;
  const auto set = [&](const char* key, const char* value) {
    document = document.with({key, scalar_tree(value, where)});
  };
  for (const char* key :
       {"flows", "steps", "training", "jobs", "iterations", "campaign", "fleet"}) {
    document = without_key(document, key);
  }
  if (!is_written(document, "collective.op")) set("collective.op", "all_reduce");
  const auto data = descendant(document.root(), "collective.data");
  const bool is_listed = data != nullptr && data->kind == YamlNode::Kind::list;
  if (!is_listed && !is_written(document, "collective.size") &&
      !is_written(document, "collective.shape")) {
    set("collective.size", "32M");
  }
  return document;
}

/// The log's own count, or else the scenario's if the log allows it.
std::int64_t ranks_of(const LoggedRun& run, const Collective& own) {
  const auto [fewest, most] = run.ranks;
  if (fewest == most) return most;
  if (run.ranks.allows(own.rank_count())) return own.rank_count();
  throw BadInput{run.where,
                 fmt::format("this table does not list its ranks, and had {} rather than the "
                             "scenario's {}",
                             most == RankCounts{}.most ? fmt::format("{} or more", fewest)
                                                       : fmt::format("{} to {}", fewest, most),
                             own.rank_count()),
                 "give the scenario the run's size, with --set cluster.nodes="};
}

std::int64_t nodes_of(const LoggedRun& run, std::int64_t ranks, const Cluster& own,
                      ParseContext& context) {
  if (run.nodes) return *run.nodes;
  const auto gpus = std::min(ranks, std::ssize(own.nodes.front().gpus));
  const std::string hint = "--set cluster.node.gpus= says how many GPUs of each node took part";
  if (ranks % gpus != 0) {
    throw BadInput{run.where,
                   fmt::format("this table does not list its hosts, and its {} ranks do not fill "
                               "nodes of {} GPUs",
                               ranks, gpus),
                   hint};
  }
  context.warn(run.where,
               fmt::format("this table does not list its hosts, so it is taken as {} x {} GPUs",
                           ranks / gpus, gpus),
               hint);
  return ranks / gpus;
}

/// A PCIe card has its SXM sibling's name, and none of its NVSwitch.
bool is_another_gpu(const std::string& gpu, const Cluster& own) {
  std::string name = lower_case(gpu);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  const Words words = split_at(name, ' ');
  const auto says = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  // Drivers call a model that they do not know a "Graphics Device".
  if (gpu.empty() || own.gpu_model.empty() || says("graphics")) return false;
  const bool has_nvswitch =
      !own.pcie.joins_gpus && std::ranges::count(own.vertices, Role::nvswitch, &Vertex::role) > 0;
  return !says(own.gpu_model) || (has_nvswitch && (says("pcie") || says("nvl")));
}

/// Fewer GPUs than a node has take only their own share of its NICs along.
std::optional<std::int64_t> nics_of_first(std::int64_t gpus, const Document& document,
                                          const Cluster& own) {
  const auto nics = descendant(document.root(), "cluster.node.nics");
  const auto all = std::ssize(own.nodes.front().gpus);
  if (nics == nullptr || gpus >= all) return std::nullopt;
  return ceil_div(gpus * read_count({"nics", nics, nics->where}, std::numeric_limits<int>::max()),
                  all);
}

const std::string listed_adapters = "NCCL_IB_HCA";

/// How many adapters the variable names, where it names each in full: mlx5 is a prefix of many.
std::optional<std::size_t> adapters_named(std::string_view list) {
  Words names = split_at(list, ',');
  std::erase(names, "");
  const auto is_one = [](std::string_view name) {
    name = name.substr(0, name.find(':'));
    return !name.empty() && std::isdigit(static_cast<unsigned char>(name.back())) != 0 &&
           !name.ends_with("mlx5");
  };
  return !names.empty() && std::ranges::all_of(names, is_one) ? std::optional{names.size()}
                                                              : std::nullopt;
}

void heed_adapters(BenchSource& source, const LoggedRun& run, ParseContext& context) {
  const Cluster& cluster = *source.bench.scenario.cluster;
  const auto listed = run.settings.find(listed_adapters);
  if (listed == run.settings.end() || cluster.nodes.front().domain == cluster.nodes.back().domain)
    return;
  const auto& [text, where] = listed->second;
  const auto nics = adapters_named(text);
  const std::size_t all = cluster.nodes.front().nics.size();
  const bool excludes = text.starts_with('^');
  if (!excludes && nics.value_or(all) >= all) return;
  if (excludes || !is_written(source.document, "cluster.nodes")) {
    context.warn(where,
                 fmt::format("the run had {} as {}, which the prediction leaves out",
                             listed_adapters, in_quotes(text)),
                 "give the scenario's nodes the NICs that it left to the run");
    return source.bench.unmodelled.push_back(listed_adapters);
  }
  context.warn(
      where,
      fmt::format("{} kept the run to {} of each node's {} NICs, and so does the prediction",
                  listed_adapters, *nics, all),
      "unset it to use them all");
  source.document =
      source.document.with({"cluster.node.nics", scalar_tree(std::to_string(*nics), where)});
  ParseContext again{context.limits};
  source.bench.scenario = read_scenario(source.document, again);
}

/// The node's `nvlink_groups`, among its first `gpus`.
YamlTree groups_of_first(std::int64_t gpus, const YamlTree& groups) {
  YamlNode kept{.kind = YamlNode::Kind::list, .where = groups->where};
  for (const YamlTree& group : groups->items) {
    YamlNode own = *group;
    std::erase_if(own.items, [&](const YamlTree& gpu) {
      return read_integer({"gpu", gpu, gpu->where}, 0, 1L << 31) >= gpus;
    });
    if (own.items.size() > 1) kept.items.push_back(as_tree(std::move(own)));
  }
  return as_tree(std::move(kept));
}

/// A generated cluster takes the run's shape. Of an explicit one, the first GPUs take part. The
/// scenario's own `ranks` hold where they are as many, and the log does not place them.
void give_shape(BenchSource& source, const LoggedRun& run, ParseContext& context) {
  auto& [document, bench] = source;
  auto cluster = bench.scenario.cluster;
  const auto ranks = ranks_of(run, bench.collective());
  const auto set = [&](const char* key, const auto& value) {
    source.document = source.document.with({key, scalar_tree(fmt::format("{}", value), run.where)});
  };
  const bool generated = is_written(document, "cluster.nodes");
  const bool own_ranks_serve = !generated || (!run.nodes && ranks < cluster->gpus());
  if (ranks == bench.collective().rank_count() && own_ranks_serve) return;

  const auto algorithm = descendant(document.root(), "collective.algorithm");
  document = with_collective(without_key(document, "collective"));
  set("collective.op", name_of(bench.collective().op));
  if (algorithm) document = document.with({"collective.algorithm", algorithm});
  if (const auto chunk = bench.collective().chunk_size) set("collective.chunk_size", chunk->count);

  ParseContext again{context.limits};
  if (!generated) {
    set("collective.ranks", fmt::format("0-{}", ranks - 1));
  } else if (const auto nodes = nodes_of(run, ranks, *cluster, context);
             nodes != std::ssize(cluster->nodes) || ranks != cluster->gpus()) {
    set("cluster.nodes", nodes);
    set("cluster.node.gpus", ranks / nodes);
    if (const auto nics = nics_of_first(ranks / nodes, document, *cluster)) {
      set("cluster.node.nics", *nics);
    }
    if (const auto groups = descendant(document.root(), "cluster.node.nvlink_groups"))
      document =
          document.with({"cluster.node.nvlink_groups", groups_of_first(ranks / nodes, groups)});
    cluster = std::make_shared<const Cluster>(read_cluster(document, again));
  }
  bench.scenario = read_scenario(document, cluster, again);
}

}  // namespace

BenchSource read_bench(const Document& document, ParseContext& context) {
  BenchSource source{with_collective(document)};
  source.bench.scenario = read_scenario(source.document, context);
  source.bench.ranges = error_ranges();
  return source;
}

void set_library_key(BenchSource& source, const std::string& key, const YamlTree& value,
                     const InputLimits& limits) {
  auto& [document, bench] = source;
  if (!bench.scenario.nccl) return;
  document = document.with({"library." + key, value});
  ParseContext again{limits};
  bench.scenario.nccl = read_scenario(document, bench.scenario.cluster, again).nccl;
}

BenchSource bench_of_log(const LoggedRun& run, const BenchSource& own, ParseContext& context) {
  BenchSource source = own;
  for (const std::string& gpu : run.gpus) {
    const Cluster& cluster = *own.bench.scenario.cluster;
    if (!is_another_gpu(gpu, cluster)) continue;
    source.bench.other_gpu = gpu;
    context.warn(run.where,
                 fmt::format("this table was measured on {}, and the scenario has {}",
                             in_quotes(gpu), cluster.gpu_model),
                 "--set cluster.node.gpu= changes the model, and cluster.node.interconnect=pcie "
                 "makes it a PCIe card without NVLink bridges");
  }
  try {
    give_shape(source, run, context);
    heed_adapters(source, run, context);
  } catch (const BadInput& error) {
    // The scenario was sound as written, so an error that points at it must name the log too.
    const auto& [where, problem, hint] = error.diagnostic;
    if (where.origin == run.where.origin) throw;
    throw BadInput{
        where, fmt::format("in the shape of the run at {}, {}", to_text(run.where), problem), hint};
  }
  if (const auto count = run.gpus_per_thread) {
    set_library_key(source, "gpus_per_thread", scalar_tree(std::to_string(*count), run.where),
                    context.limits);
  }
  Bench& bench = source.bench;
  change_collective(bench.scenario.workload, [&](Collective& own) { own.op = run.op; });
  apply_logged_settings(source, run, context);
  bench.cases = run.cases;
  bench.launching = run.launching;
  bench.hosts = run.hosts;
  bench.has_wrong_values = run.has_wrong_values;
  bench.iterations = run.iterations;
  bench.log = fmt::format("{}:{}", *run.where.origin, run.where.line);
  for (BenchCase& one : bench.cases) {
    if (!run.typed) one.type = own.bench.collective().type;
    if (one.root < bench.collective().rank_count()) continue;
    throw BadInput{run.where,
                   fmt::format("this table has root {} and only {} ranks", one.root,
                               bench.collective().rank_count()),
                   "give the scenario the run's size, with --set cluster.nodes="};
  }
  return source;
}

}  // namespace collsim
