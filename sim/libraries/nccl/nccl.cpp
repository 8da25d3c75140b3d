#include "sim/libraries/nccl/nccl.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/libraries/algorithms/direct.hpp"
#include "sim/libraries/algorithms/pat.hpp"
#include "sim/libraries/algorithms/sharp.hpp"
#include "sim/libraries/algorithms/tree.hpp"
#include "sim/libraries/msccl/lowering.hpp"
#include "sim/libraries/nccl/algorithms.hpp"
#include "sim/libraries/nccl/cost_model.hpp"
#include "topologies/hash.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

Obstacle obstacle_to(Algorithm name, const Call& call) {
  if (name == Algorithm::naive) return std::nullopt;
  const NcclAlgorithm& algorithm = nccl_algorithm(name);
  if (auto obstacle = algorithm.obstacle(call)) return obstacle;
  if (algorithm.has_flag_protocols || !algorithm.protocols(call).empty()) return std::nullopt;
  return "it has only the simple protocol";
}

bool tuner_considers(Algorithm name, const Call& call) {
  return nccl_algorithm(name).is_weighed(call) &&
         call.settings.algorithms.allows(call.collective.op, name) &&
         !call.collective.ruled_out[std::size_t(name)] && !obstacle_to(name, call);
}

/// Fastest first, and never none.
std::vector<Candidate> weigh_options(const Call& call) {
  const Algorithm wanted = call.collective.algorithm;
  std::vector<Candidate> options;
  const auto weigh = [&](Algorithm name) {
    const NcclAlgorithm& algorithm = nccl_algorithm(name);
    for (const Protocol protocol : algorithm.protocols(call))
      options.push_back({name, algorithm.estimate(protocol, call), protocol});
  };
  for (const Algorithm algorithm : nccl_algorithms(call.collective.op)) {
    if (wanted == Algorithm::automatic ? tuner_considers(algorithm, call) : algorithm == wanted)
      weigh(algorithm);
  }
  if (options.empty() && call.settings.version < 24) weigh(Algorithm::ring);
  if (options.empty()) {
    throw InvalidConfig{
        call.collective.ruled_out.any() ? "collective.algorithm" : "library.algorithm",
        fmt::format("none of the algorithms that are allowed can run this {}",
                    name_of(call.collective.op)),
        "allow the ring too; naming one as the collective's 'algorithm' says why it cannot run"};
  }
  std::ranges::stable_sort(options, {}, &Candidate::time);
  return options;
}

void require_forced_algorithm(const Call& call) {
  const Algorithm wanted = call.collective.algorithm;
  if (wanted == Algorithm::automatic) return;
  try {
    require_one_of(nccl_algorithms(call.collective.op), wanted, call.collective.op, "nccl");
  } catch (InvalidConfig& invalid) {
    invalid.hint += "; 'library: ideal' has the textbook algorithms";
    throw;
  }
  if (const auto obstacle = obstacle_to(wanted, call)) {
    throw InvalidConfig{"collective.algorithm",
                        fmt::format("{} cannot run: {}", name_of(wanted), *obstacle),
                        "'algorithm: auto' chooses among those that can"};
  }
}

/// A thread launches its GPUs' kernels while the last ones run, so this is a floor and no sum.
Duration time_launching(const Call& call) {
  if (call.settings.graphs) return {};
  const GpuCosts& gpu = call.settings.gpu;
  const std::int64_t ranks = call.collective.rank_count();
  const std::int64_t peers = call.collective.op == Operation::all_to_all ? ranks : 0;
  const std::int64_t gpus = std::min<std::int64_t>(call.settings.gpus_per_thread, ranks);
  return on_clock((Seconds{gpu.launch_per_gpu} + Seconds{gpu.launch_per_peer} * peers) * gpus);
}

LibraryPlan priced(ScheduleBuilder&& builder, Algorithm algorithm, const CostModel& cost_model,
                   const Call& call) {
  Schedule schedule = std::move(builder).finish();
  pace(schedule, cost_model, call);
  charge_for_switches(schedule, call.cluster);
  schedule.is_coalesced = algorithm == Algorithm::pat && coalesces_pat(call.collective);
  schedule.launch = {.startup = extended(call.settings.gpu.kernel_latency, cost_model.startup),
                     .shortest = time_launching(call)};
  if (call.collective.rank_count() == 1) {  // the input is only copied to the output
    const Duration copying = call.collective.size() / call.settings.gpu.copy_bandwidth;
    schedule.launch.startup = extended(schedule.launch.startup, copying);
  }
  if (!is_integer(call.collective.type)) schedule.mean_scaling = Scaling::reciprocal;
  return {std::move(schedule),
          {algorithm, cost_model.protocol, static_cast<int>(cost_model.channels)}};
}

ScheduleBuilder builder_for(const Collective& collective) {
  return {collective.ranks, Bytes{width_of(collective.type)}, collective.memory};
}

LibraryPlan by_send_and_receive(const Call& call) {
  const Collective& collective = call.collective;
  ScheduleBuilder builder = builder_for(collective);
  Channel channel{builder, {.slicing = {.padded = true}}};
  if (collective.op == Operation::send_recv) {
    send_to_next(channel, collective);
  } else if (is_wide_all_to_all(collective)) {
    bundled_all_to_all(channel, call.cluster, collective);
  } else if (collective.op == Operation::all_to_all) {
    to_all_at_once(channel, collective);
  } else {
    run_on_tree(channel, {from_root(collective), star(collective.rank_count())}, collective, {});
  }
  return priced(std::move(builder), Algorithm::naive, send_recv_costs(call), call);
}

LibraryPlan by_msccl(const Call& call) {
  const MscclProgram& program = call.collective.msccl->program;
  ScheduleBuilder builder = builder_for(call.collective);
  lower_msccl(builder, call.collective);
  const Protocol protocol = call.settings.protocols.allows(call.collective.op, program.protocol)
                                ? program.protocol
                                : nccl_algorithm(Algorithm::ring).protocols(call).back();
  return priced(std::move(builder), Algorithm::msccl, msccl_costs(protocol, program.channels, call),
                call);
}

/// NCCL returns from a collective of no elements before it launches anything.
LibraryPlan by_returning_at_once(const Candidate& option, const Call& call) {
  constexpr std::chrono::nanoseconds host_call{200};  // as such rows of nccl-tests show
  Schedule schedule = builder_for(call.collective).finish();
  schedule.launch.startup = host_call;
  return {std::move(schedule), {option.algorithm, option.protocol}};
}

LibraryPlan by_option(const Candidate& option, const Call& call) {
  const NcclAlgorithm& algorithm = nccl_algorithm(option.algorithm);
  const Protocol protocol = *option.protocol;
  Chunking chunking = algorithm.chunks(protocol, call);
  chunking.chunk = call.collective.chunk_size.value_or(chunking.chunk);
  ScheduleBuilder builder = builder_for(call.collective);
  algorithm.build(builder, protocol, chunking, call);
  return priced(std::move(builder), algorithm.name,
                algorithm.costs(protocol, chunking.channels, call), call);
}

class NcclLibrary : public Library {
 public:
  NcclLibrary(const Cluster& cluster, const NcclSettings& settings)
      : cluster_{cluster}, settings_{settings}, ports_{gpu_ports(cluster)} {}

  [[nodiscard]] LibraryPlan plan(const Collective& collective,
                                 std::span<const LinkId> down) const override;
  [[nodiscard]] std::vector<Algorithm> untuned(const Collective& /*collective*/) const override {
    return {};
  }
  [[nodiscard]] std::uint64_t layout_key(std::span<const VertexId> gpus,
                                         Algorithm algorithm) const override;
  [[nodiscard]] Efficiency efficiency() const override {
    return link_efficiency(settings_, ports_.front());
  }

 private:
  const Cluster& cluster_;
  const NcclSettings& settings_;
  std::vector<GpuPorts> ports_;
};

// All that `Layout` and the costs read: each GPU's ports and slot, and which hardware it shares.
std::uint64_t NcclLibrary::layout_key(std::span<const VertexId> gpus,
                                      Algorithm /*algorithm*/) const {
  std::map<std::uint32_t, Rank> first_in_domain;
  std::map<VertexId, Rank> first_on;
  std::uint64_t key = 0;
  for (Rank rank = 0; rank < gpus.size(); ++rank) {
    const VertexId gpu = gpus[rank];
    const Node& node = cluster_.node(gpu);
    const auto& [nvswitch, nvlink, nic, nics, network, latency, bridge, bridged_to] = ports_[gpu];
    const Rank first = first_in_domain.try_emplace(node.domain, rank).first->second;
    key = hash_of(key, first, cluster_.node_of[gpu] - cluster_.node_of[gpus[first]],
                  std::ranges::find(node.gpus, gpu) - node.gpus.begin(), node.gpus.size(),
                  node.nics.size(),
                  nvswitch ? first_on.try_emplace(*nvswitch, rank).first->second : ~0U,
                  first_on.try_emplace(nic, rank).first->second, nics,
                  bits_of(nvlink.bytes_per_second), bits_of(network.bytes_per_second),
                  latency.count(), bits_of(bridge.bytes_per_second), gpu - bridged_to);
  }
  return key;
}

LibraryPlan NcclLibrary::plan(const Collective& collective, std::span<const LinkId> down) const {
  const Layout layout{cluster_, ports_, collective.ranks, settings_};
  const Call call{cluster_, settings_, layout, collective, down};
  if (collective.algorithm == Algorithm::msccl) return by_msccl(call);
  require_forced_algorithm(call);
  if (is_made_of_sends(collective.op)) {
    // Since 2.28 all but a lone send are calls of their own, and no longer groups of sends.
    if (collective.count == 0 && settings_.version >= 28 && collective.op != Operation::send_recv)
      return by_returning_at_once({Algorithm::naive, {}, Protocol::simple}, call);
    return by_send_and_receive(call);
  }
  if (collective.count == 0) return by_returning_at_once(weigh_options(call).front(), call);
  // Whether SHARP's trees fit shows only when they are laid.
  for (std::vector<Candidate> options = weigh_options(call);; options.erase(options.begin())) {
    try {
      LibraryPlan run = by_option(options.front(), call);
      if (options.size() > 1) run.choice.candidates = std::move(options);
      return run;
    } catch (const InvalidConfig&) {
      const Algorithm failed = options.front().algorithm;
      if (options.size() == 1 || (failed != Algorithm::sharp && failed != Algorithm::nvls)) throw;
    }
  }
}

}  // namespace

std::unique_ptr<Library> nccl_library(const Cluster& cluster, const NcclSettings& settings) {
  return std::make_unique<NcclLibrary>(cluster, settings);
}

}  // namespace collsim
