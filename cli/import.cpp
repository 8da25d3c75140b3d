#include <ostream>

#include "cli/common_flags.hpp"
#include "cli/import_summary.hpp"
#include "cli/outputs.hpp"
#include "configs/document/text_file.hpp"
#include "configs/importers/clusters/cluster_import.hpp"
#include "configs/values/quantities.hpp"
#include "reports/summary.hpp"

namespace collsim {
namespace {

constexpr Operand topology_file_operand{
    "FILE", "From ibnetdiscover, Slurm, SimAI, ns-3 or ASTRA-sim; may be gzipped"};
constexpr Flag imported_flag{"--output", "CLUSTER",
                             "Write the cluster here, not to standard output", false, "-o"};
constexpr Flag host_node_flag{"--node", "NODE",
                              "What each host is: dgx-h100, or '{gpu: h100, gpus: 4}'"};
constexpr Flag cable_bandwidth_flag{"--bandwidth", "RATE",
                                    "Of cables that have none; by default 400 Gb/s"};
constexpr Flag cable_latency_flag{"--latency", "TIME",
                                  "Of cables that have none; by default 500 ns"};
constexpr Flag oversubscription_flag{"--oversubscription", "RATIO",
                                     "Of Slurm's leaves; by default 1"};
constexpr Flag kept_hosts_flag{"--hosts", "NAMES", "The hosts with GPUs: a range, or all"};

constexpr FileLimit topology_file_limit{std::size_t{256} << 20, "import a part of the fabric"};

ImportOptions read_import_options(const Arguments& arguments) {
  ImportOptions options{.hosts = arguments.find(kept_hosts_flag),
                        .limits = read_limits(arguments).cluster};
  if (const auto field = arguments.find(host_node_flag)) read_import_node(*field, options);
  if (const auto field = arguments.find(cable_bandwidth_flag))
    options.bandwidth = read_bandwidth(*field);
  if (const auto field = arguments.find(cable_latency_flag)) options.latency = read_time(*field);
  if (const auto field = arguments.find(oversubscription_flag))
    options.oversubscription = read_ratio(*field);
  return options;
}

ExitStatus import_file(const Arguments& arguments, const Console& console) {
  const auto options = read_import_options(arguments);
  const auto& path = arguments.operands.front();
  const auto output = open_output(arguments, imported_flag);
  const auto imported =
      import_cluster(read_text_file(path, {}, topology_file_limit), Location::whole(path), options);
  if (output) output->write(imported.yaml);
  if (arguments.has(json_flag)) {
    auto members = import_json(imported);
    if (!output) members.emplace_back("cluster", imported.yaml);
    console.print(json_document(members));
  } else if (output) {
    console.print(import_text(imported));
  } else {
    console.print(imported.yaml);
    *console.err << without_controls(import_text(imported));
  }
  return ExitStatus::done;
}

}  // namespace

Command import_command() {
  return {
      .name = "import",
      .summary = "Turn another tool's topology file into a cluster",
      .example = "collsim import ibnetdiscover.txt --node dgx-h100 -o fabric.yaml",
      .operands = {topology_file_operand},
      .flags = {imported_flag, host_node_flag, cable_bandwidth_flag, cable_latency_flag,
                oversubscription_flag, kept_hosts_flag, json_flag, max_gpus_flag, max_links_flag},
      .run = import_file};
}

}  // namespace collsim
