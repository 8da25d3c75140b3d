#include "configs/logs/logged_settings.hpp"

#include <fmt/format.h>

#include "configs/document/spelling.hpp"
#include "configs/scenario_reader.hpp"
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

}  // namespace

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

}  // namespace collsim
