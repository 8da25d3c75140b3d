#include "tests/fuzz/targets.hpp"

#include <array>

#include "configs/document/input_files.hpp"
#include "configs/document/yaml_node.hpp"
#include "configs/importers/chakra/traced_program.hpp"
#include "configs/importers/clusters/cluster_import.hpp"
#include "configs/importers/msccl/msccl_xml.hpp"
#include "configs/importers/rules/formula.hpp"
#include "configs/job_lists/listed_jobs.hpp"
#include "configs/logs/nccl_log.hpp"
#include "configs/recorded/evidence.hpp"
#include "configs/sweeps/grid.hpp"
#include "configs/sweeps/plan_reader.hpp"
#include "configs/tensors/tensor_file.hpp"
#include "configs/timings/timings.hpp"
#include "sim/studies/replay/analysis.hpp"
#include "sim/workloads/one_call.hpp"
#include "tests/configs/support.hpp"

namespace collsim {
namespace {

/// Small, so that the time goes into parsing and not into building clusters.
ParseContext small_reading() { return {{.cluster = {.gpus = 256, .cables = 4096}}}; }

/// What is written must read back as the same.
void fuzz_yaml(const std::string& file) {
  const auto written = to_yaml(parse_yaml(InputFiles{}.text(file, {}), Location::whole(file)));
  std::string again;
  const auto complaint = complaint_of([&] { again = to_yaml(parse_yaml(written, {})); });
  if (again != written) throw std::logic_error{complaint + " after writing:\n" + written};
}

void fuzz_scenario(const std::string& file) {
  auto context = small_reading();
  read_scenario(Document::load(file), context);
}

void fuzz_study(const std::string& file) {
  const auto document = Document::load(file);
  const Grid grid{document, {}, 1000};
  read_prices(grid.document(grid.size() - 1));
  read_goal(document);
}

void fuzz_samples(const std::string& file) {
  auto context = small_reading();
  read_scenario(document_of(ring_of_1_gb, {"cluster.links.0.jitter={samples: " + file + "}"}),
                context);
}

void fuzz_nccl_log(const std::string& file) {
  auto context = small_reading();
  read_nccl_log(file, {}, context);
}

void fuzz_timings(const std::string& file) {
  static const auto collective = lone_collective(scenario_of(ring_of_1_gb).workload).value();
  auto context = small_reading();
  read_observation(std::array{file}, collective, context);
}

void fuzz_recorded_job(const std::string& file) {
  auto context = small_reading();
  // A dump's name ends in its rank.
  std::filesystem::copy_file(file, file + "0", std::filesystem::copy_options::overwrite_existing);
  Evidence evidence = read_evidence(std::array{std::filesystem::path{file + "0"}}, context);
  find_hangs(evidence.dumps);
  if (!evidence.job) return;
  const JobGraph graph{std::move(*evidence.job)};
  analyse(graph, decompose(graph), 1, {});
}

void fuzz_model_config(const std::string& file) {
  const ScratchFolder folder;
  const std::string config = folder.write("config.json", InputFiles{}.text(file, {}));
  auto context = small_reading();
  read_scenario(
      document_of(eight_gpus + "training: {gpu: h100, sequence_length: 8, global_batch: 8}",
                  {"training.model=" + config}),
      context);
}

/// With plain GPUs, and with a machine that has NVLink and several NICs.
void fuzz_cluster_import(const std::string& file) {
  const auto text = InputFiles{}.text(file, {});
  ImportOptions options{.bandwidth = Bandwidth{1e9}, .limits = small_reading().limits.cluster};
  import_cluster(text, Location::whole(file), options);
  read_import_node({"--node", scalar_tree("{gpu: h100, gpus: 2}", {}), {}}, {}, options);
  complaint_of([&] { import_cluster(text, Location::whole(file), options); });
}

void fuzz_job_list(const std::string& file) {
  auto context = small_reading();
  read_listed_jobs({Location::whole(file), InputFiles{}.text(file, {})}, context);
}

void fuzz_outages(const std::string& file) {
  read_outages({Location::whole(file), InputFiles{}.text(file, {})});
}

void fuzz_tensor(const std::string& file) {
  read_tensor_file({Location::whole(file), InputFiles{}.bytes(file, {}, scenario_limit)}, "");
}

void fuzz_formula(const std::string& file) {
  static const YamlTree names = parse_yaml("{n: 12, name: [ab, 3], map: {key: 7}}", {});
  const auto lookup = [](const std::string& name) { return descendant(names, name); };
  evaluate(InputFiles{}.text(file, {}), lookup, Location::whole(file));
}

void fuzz_msccl(const std::string& file) {
  parse_msccl(InputFiles{}.text(file, {}), Location::whole(file));
}

void fuzz_chakra(const std::string& file) {
  const auto trace =
      parse_chakra(InputFiles{}.bytes(file, {}, scenario_limit), Location::whole(file));
  program_from_traces(std::array{trace}, 2);
}

}  // namespace

bool FuzzTarget::accepts(std::string_view bytes) const {
  static const ScratchFolder folder;
  try {
    read(folder.write("input", std::string{bytes}));
    return true;
  } catch (const BadInput&) {
    return false;
  }
}

std::span<const FuzzTarget> fuzz_targets() {
  static constexpr auto targets = std::to_array<FuzzTarget>({
      {"yaml", fuzz_yaml},
      {"scenario", fuzz_scenario},
      {"study", fuzz_study},
      {"samples", fuzz_samples},
      {"nccl-log", fuzz_nccl_log},
      {"timings-table", fuzz_timings},
      {"profiler-trace", fuzz_timings},
      {"ibnetdiscover", fuzz_cluster_import},
      {"slurm", fuzz_cluster_import},
      {"simai", fuzz_cluster_import},
      {"astra", fuzz_cluster_import},
      {"host", fuzz_cluster_import},
      {"megatron", fuzz_cluster_import},
      {"formula", fuzz_formula},
      {"job-list", fuzz_job_list},
      {"outages", fuzz_outages},
      {"tensor", fuzz_tensor},
      {"ops-table", fuzz_recorded_job},
      {"flight-dump", fuzz_recorded_job},
      {"iteration-log", fuzz_recorded_job},
      {"hf-config", fuzz_model_config},
      {"msccl", fuzz_msccl},
      {"chakra", fuzz_chakra},
  });
  return targets;
}

}  // namespace collsim
