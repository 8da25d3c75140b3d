#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "configs/timings/profiler_events.hpp"
#include "configs/timings/timing_rows.hpp"

namespace collsim {
namespace {

bool ran(const GpuKernel& kernel, const Collective& collective) {
  const auto op = kernel.operation();
  // NCCL builds these from sends and receives, and an old trace has only the kernel's name.
  const bool by_sends = op == Operation::send_recv && !kernel.bytes &&
                        (collective.op == Operation::all_to_all ||
                         collective.op == Operation::gather || collective.op == Operation::scatter);
  const auto bytes = static_cast<double>(collective.size().count);
  return (op == collective.op || by_sends) && kernel.bytes.value_or(bytes) == bytes &&
         kernel.ranks.value_or(collective.rank_count()) == collective.rank_count();
}

/// The kinds of kernel that took the most time.
std::string kernels_in_brief(std::span<const GpuKernel> kernels) {
  constexpr std::size_t most_listed = 5;
  std::map<std::string, double> time_by_kind;
  for (const auto& kernel : kernels) {
    const auto op = kernel.operation();
    std::string kind{op ? name_of(*op) : "an unknown collective"};
    if (kernel.bytes) kind += fmt::format(" of {:.0f} B", *kernel.bytes);
    if (kernel.ranks) kind += fmt::format(" on {:.0f} ranks", *kernel.ranks);
    time_by_kind[kind] += kernel.duration_us;
  }
  std::multimap<double, std::string, std::greater<>> kinds;
  for (const auto& [kind, time] : time_by_kind) kinds.emplace(time, kind);
  std::string text;
  std::size_t listed = 0;
  for (const auto& [time, kind] : kinds) {
    if (listed++ < most_listed) text += (text.empty() ? "" : ", ") + kind;
  }
  return text.empty() ? "no NCCL kernel: profile with CUDA activity on" : text;
}

}  // namespace

std::vector<TimingRow> rows_of_trace(std::string_view text, const Location& file,
                                     const Collective& collective, ParseContext& context) {
  const ProfilerEvents events = read_profiler_events(text, file, false);
  const std::vector<GpuKernel>& kernels = events.kernels;

  std::vector<TimingRow> rows;
  bool all_sized = true;
  for (const auto& kernel : kernels) {
    if (!ran(kernel, collective)) continue;
    all_sized &= kernel.bytes.has_value();
    rows.push_back(
        {file, events.rank, std::ssize(rows), kernel.start_us * 1e6L, kernel.duration_us * 1e6L});
  }
  if (rows.empty()) {
    throw BadInput{file,
                   fmt::format("the trace has no {} of {} B on {} ranks", name_of(collective.op),
                               collective.size().count, collective.rank_count()),
                   "it has " + kernels_in_brief(kernels)};
  }
  if (!all_sized) {
    context.warn(file, "the trace's kernels carry no size or group",
                 fmt::format("all {} that bear its name are taken for the scenario's collective",
                             rows.size()));
  }
  return rows;
}

}  // namespace collsim
