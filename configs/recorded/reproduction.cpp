#include "configs/recorded/reproduction.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "configs/recorded/program_table.hpp"

namespace collsim {
namespace {

constexpr double most_written_operations = 250'000;

bool is_a_slowdown(const Cause& cause) {
  using enum Cause::Kind;
  return cause.kind == stage_imbalance ||
         (!cause.workers.empty() &&
          (cause.kind == slow || cause.kind == host || cause.kind == untraced));
}

}  // namespace

Reproduction::Reproduction(const JobGraph& graph, const JobAnalysis& analysis)
    : graph_{graph}, analysis_{analysis} {
  const std::vector<double>& times = analysis.observed.step_times;
  const double room =
      std::max(times.size() * most_written_operations / graph.job().ops.size(), 1.0);
  for (std::size_t step = 0; step < times.size() && step + 1 <= room; ++step)
    starts_.push_back(starts_.back() + Seconds{times[step]});
  OpTimes mended = analysis.causes.explained;
  for (const Cause& cause : analysis.causes.all) mend(cause, mended);
  program_ = program_table(graph, mended, std::ssize(starts_) - 1);
}

std::vector<std::uint32_t> Reproduction::workers_of(const Cause& cause) const {
  std::vector<std::uint32_t> workers = cause.workers;
  for (std::uint32_t worker = 0; cause.workers.empty() && worker < graph_.job().workers.size();
       ++worker) {
    if (!cause.stage || cause.stage == graph_.job().workers[worker].stage)
      workers.push_back(worker);
  }
  return workers;
}

double Reproduction::slowdown_of(const Cause& cause) const {
  const double stages = graph_.grid().stages.count();
  if (cause.stage) return cause.factor * (stages - 1) / std::max(stages - cause.factor, 0.1);
  if (cause.kind == Cause::Kind::slow) return cause.factor;
  double work = 0;
  for (std::uint32_t op = 0; op < graph_.job().ops.size(); ++op) {
    if (graph_.job().ops[op].worker == cause.workers.front() && graph_.job().computes(op))
      work += graph_.recorded().own[op];
  }
  return std::min(1 + cause.length.count() * graph_.steps().size() / work, 1e6);
}

// It takes out just what the fault will put back.
void Reproduction::mend(const Cause& cause, OpTimes& times) {
  using enum Cause::Kind;
  if (cause.kind == pauses || cause.kind == late ||
      (cause.kind == network && !cause.workers.empty())) {
    has_severity_ = has_severity_ || &cause == &analysis_.causes.all.front();
    cause.take_from(times);
  }
  if (!is_a_slowdown(cause)) return;
  const RecordedJob& job = graph_.job();
  std::vector<double> factors(job.workers.size(), 1);
  const double slowdown = slowdown_of(cause);
  for (const std::uint32_t worker : workers_of(cause)) factors[worker] = slowdown;
  for (std::uint32_t op = 0; op < job.ops.size(); ++op) {
    if (!cause.steps.empty() && !std::ranges::binary_search(cause.steps, job.ops[op].step))
      continue;
    times.gap[op] /= factors[job.ops[op].worker];
    if (is_written_as_compute(graph_, op)) times.own[op] /= factors[job.ops[op].worker];
  }
}

std::vector<std::string> Reproduction::windows_of(std::span<const std::uint32_t> steps) const {
  std::vector<std::string> windows;
  for (std::size_t first = 0, end = 1; first < steps.size() && steps[first] + 1 < starts_.size();
       first = end++) {
    while (end < steps.size() && steps[end] == steps[end - 1] + 1) ++end;
    const Seconds start = starts_[steps[first]];
    const Seconds until = starts_[std::min<std::size_t>(steps[end - 1] + 1, starts_.size() - 1)];
    windows.push_back(fmt::format(", start: {:.6f} s, duration: {:.6f} s", start.count(),
                                  (until - start).count()));
  }
  return windows;
}

std::string Reproduction::fault_lines(const Cause& cause, double severity) const {
  std::vector<std::int64_t> ranks;
  for (const std::uint32_t worker : workers_of(cause))
    ranks.push_back(graph_.job().workers[worker].rank);
  std::string who = ranks.size() == 1 ? fmt::format("rank: {}", ranks[0])
                                      : fmt::format("rank: [{}]", fmt::join(ranks, ", "));
  if (ranks.size() == graph_.job().workers.size()) who = "rank: all";
  const std::string_view name = cause_names.at(std::size_t(cause.kind));
  const auto line = [&](const std::string& keys) {
    return fmt::format("  - {{{}}}  # {}\n", keys, name);
  };
  if (is_a_slowdown(cause)) {
    const std::string keys = fmt::format("{}, slowdown: {:.4f}", who, slowdown_of(cause));
    std::string lines = cause.steps.empty() ? line(keys) : "";
    for (const std::string& window : windows_of(cause.steps)) lines += line(keys + window);
    return lines;
  }
  if (cause.kind == Cause::Kind::pauses || cause.kind == Cause::Kind::late) {
    const bool is_late = cause.kind == Cause::Kind::late;
    const Seconds length =
        severity * (is_late && cause.workers.empty() ? cause.cost : cause.length);
    const Seconds every = std::clamp<Seconds>(
        is_late ? observed() / (starts_.size() - 1) : cause.every, 1.1 * length, longest_run / 2);
    return line(fmt::format("{}, pause: {}, every: {}{}", who, to_text(length), to_text(every),
                            cause.workers.empty() && !is_late ? ", at_random: true" : ""));
  }
  if (cause.kind == Cause::Kind::network && !cause.workers.empty()) {
    return line(fmt::format("nic: node{}.nic{}, bandwidth: {:.3g}%", ranks[0] / written_node_gpus,
                            ranks[0] % written_node_gpus,
                            std::max(100 / (1 + (cause.factor - 1) * severity), 1.0)));
  }
  return cause.kind == Cause::Kind::sequence_imbalance
             ? ""
             : fmt::format("  # {}: it has no one place, and so stays in the table\n", name);
}

std::string Reproduction::text(Factors factors) const {
  std::string faults;
  for (const Cause& cause : analysis_.causes.all) faults += fault_lines(cause, factors.severity);
  const bool is_uneven =
      std::ranges::count(analysis_.causes.all, Cause::Kind::sequence_imbalance, &Cause::kind) > 0;
  return fmt::format(
      R"(# Written by collsim replay: {} of the recording's {} steps, with its suspects as faults.
# A recording does not show its hardware. Its calls are sized to take their times on this cluster.
cluster:
  nodes: {}
  node: dgx-h100
  network: {{type: single_switch, bandwidth: 400 Gb/s}}
library: ideal
{}{}steps:
{}  factor: {:.4f}  # both fitted to the observed step
  size_factor: {:.4f}
{})",
      starts_.size() - 1, graph_.steps().size(),
      *graph_.grid().traced.rbegin() / written_node_gpus + 1,
      faults.find("  - {") == std::string::npos ? "" : "faults:\n", faults,
      is_uneven ? "  even: false  # true evens out the sequences\n" : "", factors.all,
      factors.sizes, program_);
}

}  // namespace collsim
