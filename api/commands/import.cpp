#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <string>
#include <utility>

#include "api/common_options.hpp"
#include "api/sweeps/checked_grid.hpp"
#include "configs/document/input_files.hpp"
#include "configs/importers/clusters/cluster_import.hpp"
#include "configs/values/quantities.hpp"
#include "reports/json.hpp"
#include "reports/summary.hpp"
#include "reports/topology_report.hpp"

namespace collsim {
namespace {

// What `import` says of a file. It is here because `reports` cannot see the importers' types.

Json import_notes_json(const std::vector<ImportNote>& notes) {
  Json::Array all;
  for (const auto& [text, names] : notes) {
    all.emplace_back(
        Json::Object{{"text", text}, {"names", Json::Array(names.begin(), names.end())}});
  }
  return all;
}

std::string import_text(const ImportedCluster& imported) {
  auto text = fmt::format("{}, from the {} format\n\n", cluster_in_brief(imported.cluster),
                          imported.format);
  std::string_view label = "in the file";
  for (auto [what, count] : imported.wiring.found) {
    if (count == 0) continue;
    std::ranges::replace(what, '_', ' ');
    text += summary_line(std::exchange(label, ""), fmt::format("{}: {}", what, with_commas(count)));
  }
  if (const auto& job = imported.job) {
    const auto step =
        fmt::format("{:.5g} s, for calibrate --step-time", job->step_seconds.value_or(0));
    text += summary_line("measured step", job->step_seconds ? step : "none");
  }
  const auto add_notes = [&](std::string_view title, const std::vector<ImportNote>& notes) {
    constexpr std::size_t room = 60;
    for (const auto& note : notes)
      text += summary_line(std::exchange(title, ""), note_text(note, room));
  };
  add_notes("assumed", imported.wiring.assumed);
  add_notes("left out", imported.wiring.left_out);
  return text + irregularities_text(imported.cluster);
}

Json::Object import_json(const ImportedCluster& imported) {
  const auto& found = imported.wiring.found;
  return {{"format", imported.format},
          {"found", Json::Object(found.begin(), found.end())},
          {"gpus", imported.job ? imported.job->gpus : imported.cluster.gpus()},
          {"nodes", imported.cluster.nodes.size()},
          {"assumed", import_notes_json(imported.wiring.assumed)},
          {"left_out", import_notes_json(imported.wiring.left_out)},
          {"irregularities", irregularities_json(imported.cluster)}};
}

constexpr Operand topology_file_operand{"FILE",
                                        "From ibnetdiscover, Slurm, SimAI, ns-3, ASTRA-sim, NCCL, "
                                        "nvidia-smi topo or Megatron; may be gzipped"};
constexpr Flag imported_flag{"--output", "YAML", "Write it here, not to standard output", "-o"};
constexpr Flag host_node_flag{
    "--node", "NODE", "What each host is: dgx-h100, '{gpu: h100, gpus: 4}' or its topology file"};
constexpr Flag cable_bandwidth_flag{"--bandwidth", "RATE",
                                    "Of cables that have none; by default 400 Gb/s"};
constexpr Flag cable_latency_flag{"--latency", "TIME",
                                  "Of cables that have none; by default 500 ns"};
constexpr Flag oversubscription_flag{"--oversubscription", "RATIO",
                                     "Of Slurm's leaves; by default 1"};
constexpr Flag kept_hosts_flag{"--hosts", "NAMES", "The hosts with GPUs: a range, or all"};

constexpr FileLimit topology_file_limit{std::size_t{256} << 20, "import a part of the fabric"};

ImportOptions read_import_options(const ImportRequest& request, const InputFiles& files) {
  ImportOptions options{.hosts = field_of(kept_hosts_flag, request.hosts),
                        .limits = read_limits(request.effort).cluster};
  if (const auto field = field_of(host_node_flag, request.node))
    read_import_node(*field, files, options);
  if (const auto field = field_of(cable_bandwidth_flag, request.bandwidth))
    options.bandwidth = read_bandwidth(*field);
  if (const auto field = field_of(cable_latency_flag, request.latency))
    options.latency = read_time(*field);
  if (const auto field = field_of(oversubscription_flag, request.oversubscription))
    options.oversubscription = read_ratio(*field);
  return options;
}

Bindings bind_import(ImportRequest& request) {
  return with_cluster_limits({{imported_flag, &request.output},
                              {host_node_flag, &request.node},
                              {cable_bandwidth_flag, &request.bandwidth},
                              {cable_latency_flag, &request.latency},
                              {oversubscription_flag, &request.oversubscription},
                              {kept_hosts_flag, &request.hosts}},
                             request.effort);
}

ImportAnswer import_file(const std::filesystem::path& path, const ImportRequest& request) {
  Reply reply{nullptr};
  const auto options = read_import_options(request, reply.inputs());
  const auto output = Outputs{reply.inputs()}.open(imported_flag, request.output);
  const auto imported = import_cluster(reply.inputs().text(path, {}, topology_file_limit),
                                       Location::whole(path), options);

  if (output) reply.write(*output, imported.yaml);
  Json::Object members = import_json(imported);
  if (const auto& job = imported.job) {
    members.emplace_back("training", yaml_as_json(*job->training));
    members.emplace_back("measured_step_s", job->step_seconds ? Json{*job->step_seconds} : Json{});
  }
  if (!output) members.emplace_back(imported.job ? "scenario" : "cluster", imported.yaml);
  ImportAnswer answer{reply.answer(import_text(imported), std::move(members)), imported.yaml,
                      imported.cluster.gpus()};
  if (!output) answer.beside_text = std::exchange(answer.text, imported.yaml);
  return answer;
}

}  // namespace

ImportAnswer import_cluster(const std::filesystem::path& file, const ImportRequest& request) {
  return with_public_errors([&] { return import_file(file, request); });
}

Command import_command() {
  return bound({.name = "import",
                .summary = "Turn a topology file into a cluster, or Megatron's log into a scenario",
                .example = "collsim import ibnetdiscover.txt --node dgx-h100 -o fabric.yaml",
                .operands = {topology_file_operand},
                .flags = {json_flag}},
               bind_import,
               [](const Arguments& arguments, const ImportRequest& request, Monitor* /*monitor*/) {
                 return import_cluster(arguments.operands.front(), request);
               });
}

}  // namespace collsim
