#include "configs/readers/replay_reader.hpp"

#include <fmt/format.h>

#include "configs/document/workload_files.hpp"
#include "configs/importers/chakra/peers.hpp"
#include "configs/importers/chakra/replay.hpp"
#include "configs/importers/chakra/roofline.hpp"
#include "configs/keys/keys.hpp"
#include "configs/readers/gpu_reader.hpp"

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

}  // namespace

Job read_replay(const Field& field, const Cluster& cluster, const std::vector<VertexId>& gpus,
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
      replay_on_ranks(files, static_cast<Rank>(ranks.size()),
                      rank_in_trace_name(*files.front().where.origin).value_or(0));
  if (uses_roofline)
    facts.assumptions.emplace_back("compute without a duration runs at the GPU's bf16 roofline");
  for (VertexId& rank : ranks) rank = gpus[rank];
  return {.program = std::make_shared<const Program>(std::move(graph)),
          .gpus = std::move(ranks),
          .replay = std::make_shared<const ReplayFacts>(std::move(facts))};
}

}  // namespace collsim
