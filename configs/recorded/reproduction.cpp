#include "configs/recorded/reproduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace collsim {
namespace {

/// What NCCL reaches on the scenario's NICs.
constexpr double nic_bytes_per_s = 48e9;

std::string fault_line(const Cause& cause, const RecordedJob& job, const JobOutline& outline) {
  std::string rank = "all";
  std::string note;
  if (cause.worker) {
    const RecordedWorker& worker = job.workers[*cause.worker];
    rank = std::to_string(outline.stages.place_of(worker.stage) * outline.replicas.count() +
                          outline.replicas.place_of(worker.dp_rank));
    note = fmt::format("  # the trace's rank {}", worker.rank);
  }
  const auto line = [&](const std::string& keys) {
    return fmt::format("  - {{{}}}{}\n", keys, note);
  };
  switch (cause.kind) {
    case Cause::Kind::slow:
      return line(fmt::format("rank: {}, slowdown: {:.3f}", rank, cause.factor));
    case Cause::Kind::late:
      return line(fmt::format("rank: {}, delay: {}", rank, to_text(cause.length)));
    case Cause::Kind::pauses:
      return line(fmt::format(
          "rank: {}, pause: {}, every: {}{}", rank, to_text(cause.length),
          to_text(std::clamp<Seconds>(cause.every, 1.5 * cause.length, longest_run / 2)),
          cause.worker ? "" : ", at_random: true"));
    case Cause::Kind::network:
      if (!cause.worker) note = "  # the trace does not show which";
      return line(fmt::format("nic: node{}.nic0, bandwidth: {:.3g}%", cause.worker ? rank : "0",
                              std::max(100 / cause.factor, 1.0)));
    default: return "";
  }
}

}  // namespace

std::string reproducing_scenario(const RecordedJob& job, const JobOutline& outline,
                                 std::span<const Cause> causes, Seconds optimizer,
                                 double compute_factor) {
  const std::int64_t stages = outline.stages.count();
  const std::int64_t replicas = outline.replicas.count();
  // A stage has a layer for each chunk. A layer has 12 hidden^2 weights of 2 bytes, which are
  // gathered and reduced once each.
  const double interleave = 1.0 * outline.chunks.size() / stages;
  const double others = std::max(1 - 1.0 / replicas, 0.5);
  const double weights = outline.exposed_data.count() * nic_bytes_per_s / 4 / others;
  const auto hidden = std::llround(
      std::clamp(std::sqrt(std::max(weights, 0.0) / 12 / interleave), 1024.0, 262'144.0));
  const auto tokens =
      std::llround(std::clamp(outline.hop.count() * nic_bytes_per_s / 2 / hidden, 1.0, 1e7));
  std::string text = fmt::format(
      R"(# Written by collsim replay. One GPU stands for a worker, with its tensor group.
# The trace shows neither hardware nor model: these two are sized so that the transfers take the
# times that it shows. To try a larger scale, raise nodes and global_batch together.
cluster:
  nodes: {}
  node: {{gpu: h100}}
  network: {{type: single_switch, bandwidth: 400 Gb/s}}
training:
  model: {{layers: {}, hidden: {}, heads: 1, vocabulary: 1}}
  gpu: {{memory: 1 PiB}}
  sequence_length: {}
  flash_attention: true
  global_batch: {}
  parallelism: {{pipeline: {}}}
)",
      stages * replicas, outline.chunks.size(), hidden, tokens, outline.micro_batches * replicas,
      stages);
  if (interleave > 1) text += fmt::format("  interleave: {}\n", interleave);
  if (replicas > 1) text += "  sharding: zero1\n";
  text += "  stage_times:\n";
  for (const auto& [forward, backward] : outline.chunks)
    text +=
        fmt::format("    - {{forward: {}, backward: {}}}\n", to_text(forward), to_text(backward));
  text += fmt::format("  optimizer_time: {}  # with the rest of the step's fixed costs\n",
                      to_text(optimizer));
  if (compute_factor != 1)
    text +=
        fmt::format("  compute_factor: {:.4f}  # fitted, for what the rest does not reproduce\n",
                    compute_factor);
  std::string faults;
  for (const Cause& cause : causes) {
    if (cause.kind == Cause::Kind::sequence_imbalance)
      text += fmt::format("  sequence_spread: {:.3f}\n", std::min(cause.factor, 10.0));
    const std::string line = fault_line(cause, job, outline);
    // The ranks of one tensor group are one GPU here.
    if (faults.find(line.substr(0, line.find(','))) == std::string::npos ||
        cause.kind != Cause::Kind::slow)
      faults += line;
  }
  return faults.empty() ? text : text + "faults:\n" + faults;
}

}  // namespace collsim
