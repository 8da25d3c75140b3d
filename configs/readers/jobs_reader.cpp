#include "configs/readers/jobs_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "configs/document/workload_files.hpp"
#include "configs/importers/chakra/traced_program.hpp"
#include "configs/keys/keys.hpp"
#include "configs/readers/gpu_reader.hpp"
#include "configs/readers/steps_reader.hpp"
#include "configs/readers/table_job.hpp"
#include "configs/readers/training_reader.hpp"
#include "configs/values/numbers.hpp"
#include "sim/workloads/placement.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_nodes_in_traces = 10'000'000;

std::vector<ChakraFile> read_chakra_files(const Field& field) {
  std::vector<ChakraFile> files;
  std::size_t nodes = 0;
  for (const Field& item : field.items()) {
    const EmbeddedFile file = read_embedded_file(item);
    nodes += files.emplace_back(parse_chakra(file.bytes, file.where)).nodes.size();
    if (nodes > most_nodes_in_traces) {
      field.refuse(fmt::format("the files are past the limit of {} nodes", most_nodes_in_traces),
                   "trace fewer steps, or replay one rank's file on all ranks");
    }
  }
  if (nodes == 0) field.refuse("the trace has no nodes", "trace at least one step");
  return files;
}

/// `steps: {chakra: PREFIX}`, on some of `gpus`, which `names` numbers.
Job read_traced_job(const Field& field, const Cluster& cluster, const std::vector<VertexId>& gpus,
                    PartNames& names, ParseContext& context) {
  const Section section{field, keys::trace};
  const Field trace = section.need("chakra", "traces/chakra");
  std::vector<ChakraFile> files = read_chakra_files(trace);
  infer_peers(files);
  const auto gpu = read_gpu_compute(section, cluster, DataType::bf16);
  const bool uses_roofline = gpu && time_by_roofline(files, *gpu);
  if (!uses_roofline) context.warn_unused(section, "gpu", "where all compute has a duration");

  const auto listed = section.find("ranks");
  std::vector<VertexId> ranks = listed ? names.gpus(*listed) : names.all_gpus();
  if (ranks.size() < files.size() || (listed && files.size() > 1 && ranks.size() > files.size())) {
    listed.value_or(trace).refuse(
        fmt::format("the trace has {} ranks, and is given {} GPUs", files.size(), ranks.size()),
        "give it one for each, or name one rank's file for all to follow");
  }
  if (files.size() > 1) ranks.resize(files.size());

  auto [graph, facts] =
      program_from_traces(files, static_cast<Rank>(ranks.size()),
                          rank_in_trace_name(*files.front().where.origin).value_or(0));
  if (uses_roofline)
    facts.assumptions.emplace_back("compute without a duration runs at the GPU's bf16 roofline");
  for (VertexId& rank : ranks) rank = gpus[rank];
  return {.program = std::make_shared<const Program>(std::move(graph)),
          .gpus = std::move(ranks),
          .traced = std::make_shared<const TraceFacts>(std::move(facts))};
}

/// Within a job, ranks are numbered from 0 and have no names.
Cluster numbered_ranks(std::size_t count) {
  return {.vertices = std::vector<Vertex>(count), .node_of = std::vector<std::uint32_t>(count)};
}

Job read_work(const Field& work, const Scenario& so_far, std::vector<VertexId> gpus,
              PartNames& ranks, ParseContext& context) {
  if (work.name() == "training") return read_training(work, so_far, std::move(gpus), context);
  if (work.name() == "steps" && work.tree()->find("chakra") != nullptr) {
    return read_traced_job(work, *so_far.cluster, gpus, ranks, context);
  }
  if (work.name() == "steps" && work.tree()->find("table") != nullptr)
    return read_table_job(work, so_far, gpus, ranks);
  Program graph = work.name() == "steps" ? read_steps(work, ranks, context)
                                         : read_collective_as_steps(work, ranks, context);
  return {.program = std::make_shared<const Program>(std::move(graph)), .gpus = std::move(gpus)};
}

std::vector<VertexId> take_listed(const Section& job, Allocator& allocator, PartNames& names) {
  job.forbid({"gpus", "nodes", "placement"}, "a job whose 'ranks' are listed",
             "keep one or the other");
  const Field field = job.need("ranks", "0-63");
  std::vector<VertexId> gpus = names.gpus(field);
  if (gpus.empty()) field.must_be("one or more GPUs", "for example 0-63");
  for (const VertexId gpu : gpus) {
    if (!allocator.is_taken(gpu)) continue;
    field.refuse(fmt::format("{} is in an earlier job too", names.cluster().name(gpu)),
                 "jobs do not share GPUs");
  }
  allocator.take(gpus);
  return gpus;
}

std::vector<VertexId> take_counted(const Section& job, Allocator& allocator,
                                   const Cluster& cluster) {
  const Field amount = job.one_of({"gpus", "nodes", "ranks"});
  const bool whole = amount.name() == "nodes";
  const std::int64_t count = read_integer(amount, 1, cluster.gpus());
  const std::int64_t left = whole ? std::ssize(allocator.free_nodes()) : allocator.free_gpus();
  if (count > left) {
    amount.refuse(fmt::format("too few {} are free: this job needs {}, and finds {}",
                              whole ? "whole nodes" : "GPUs", count, left),
                  "make the jobs smaller or the cluster larger");
  }
  auto placement = Placement::packed;
  if (const auto field = job.find("placement")) {
    placement = read_choice<Placement>(*field, keys::placement_names, {{"scattered", "random"}});
  }
  return whole ? allocator.take_nodes(count, placement) : allocator.take(count, placement);
}

std::string read_job_name(const Section& job, const std::vector<Job>& earlier) {
  const auto field = job.find("name");
  if (!field) return fmt::format("job{}", earlier.size());
  std::string name{field->text()};
  if (name.empty() || std::ranges::find(earlier, name, &Job::name) != earlier.end()) {
    field->refuse("each job needs a name of its own", "change 'name', or leave it out");
  }
  return name;
}

}  // namespace

Job read_job(const Section& job, const Scenario& so_far, std::vector<VertexId> gpus,
             ParseContext& context) {
  const Cluster own = numbered_ranks(gpus.size());
  PartNames ranks{own};
  return read_work(job.one_of({"collective", "steps", "training"}), so_far, std::move(gpus), ranks,
                   context);
}

Workload read_jobs(const Field& field, const Scenario& so_far, PartNames& names,
                   ParseContext& context) {
  if (field.name() != "jobs") return {{read_work(field, so_far, names.all_gpus(), names, context)}};
  std::vector<Section> written;
  for (const Field& item : field.items()) written.emplace_back(item, keys::job);
  if (written.empty())
    field.must_be("one or more jobs", "for example [{nodes: 4, collective: ...}]");

  // Listed GPUs are set aside first, so that no other job takes them.
  Allocator allocator{*so_far.cluster, so_far.seed};
  std::vector<std::vector<VertexId>> gpus(written.size());
  for (std::size_t index = 0; index < written.size(); ++index) {
    if (written[index].has("ranks")) gpus[index] = take_listed(written[index], allocator, names);
  }
  Workload jobs;
  for (std::size_t index = 0; index < written.size(); ++index) {
    const Section& section = written[index];
    if (gpus[index].empty()) gpus[index] = take_counted(section, allocator, *so_far.cluster);
    Job job = read_job(section, so_far, std::move(gpus[index]), context);
    job.name = read_job_name(section, jobs.jobs);
    jobs.jobs.push_back(std::move(job));
  }
  return jobs;
}

}  // namespace collsim
