#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "configs/timings/timing_rows.hpp"

namespace collsim {
namespace {

using TraceJson = nlohmann::json;

/// Old traces say nothing of size or group.
struct NcclKernel {
  double start_us = 0;
  double duration_us = 0;
  std::string name;  // in plain spelling: the collective's, or else the kernel's own
  std::optional<double> bytes;
  std::optional<double> ranks;
};

bool is_nccl_kernel(const TraceJson& event) {
  const auto text = [&](const char* key) {
    return event.contains(key) && event[key].is_string() ? lower_case(event[key].get<std::string>())
                                                         : "";
  };
  return text("cat") == "kernel" &&
         (text("name").starts_with("nccl") || text("name").starts_with("rccl"));
}

/// Drops all other events as it goes, as they are nearly the whole file.
TraceJson parse_trace(std::string_view text, const Location& file) {
  constexpr int deepest = 64;
  bool in_events = false;
  return TraceJson::parse(text, [&](int depth, TraceJson::parse_event_t step, TraceJson& value) {
    if (depth > deepest) throw BadInput{file, "the trace is nested too deeply", "export it again"};
    if (depth == 1 && step == TraceJson::parse_event_t::key) in_events = value == "traceEvents";
    const bool is_event = in_events && depth == 2 && step == TraceJson::parse_event_t::object_end;
    return !is_event || is_nccl_kernel(value);
  });
}

/// By the names of PyTorch's scalar types.
std::optional<double> scalar_width(const std::string& type) {
  static const std::map<std::string, double> widths{
      {"byte", 1},     {"char", 1}, {"bool", 1},  {"short", 2}, {"half", 2},
      {"bfloat16", 2}, {"int", 4},  {"float", 4}, {"long", 8},  {"double", 8}};
  if (type.starts_with("float8")) return 1;
  return widths.contains(type) ? std::optional{widths.at(type)} : std::nullopt;
}

NcclKernel kernel_of(const TraceJson& event) {
  const auto args = event.value("args", TraceJson::object());
  NcclKernel kernel{
      event.at("ts").get<double>(), event.at("dur").get<double>(),
      plain_spelling(args.value("Collective name", event.at("name").get<std::string>()))};
  const auto width = scalar_width(lower_case(args.value("dtype", "")));
  if (width && args.contains("In msg nelems")) {
    kernel.bytes =
        *width * std::max(args.value("In msg nelems", 0.0), args.value("Out msg nelems", 0.0));
  }
  if (args.contains("Group size")) kernel.ranks = args.at("Group size").get<double>();
  return kernel;
}

/// Longer names come first, as "allreduce" holds "reduce".
std::optional<Operation> operation_of(const NcclKernel& kernel) {
  using enum Operation;
  for (const Operation op : {all_reduce, reduce_scatter, all_gather, all_to_all, send_recv,
                             broadcast, reduce, gather, scatter}) {
    if (kernel.name.find(plain_spelling(name_of(op))) != std::string::npos) return op;
  }
  return std::nullopt;
}

bool ran(const NcclKernel& kernel, const Collective& collective) {
  const auto op = operation_of(kernel);
  // NCCL builds these from sends and receives, and an old trace has only the kernel's name.
  const bool by_sends = op == Operation::send_recv && !kernel.bytes &&
                        (collective.op == Operation::all_to_all ||
                         collective.op == Operation::gather || collective.op == Operation::scatter);
  const auto bytes = static_cast<double>(collective.size().count);
  return (op == collective.op || by_sends) && kernel.bytes.value_or(bytes) == bytes &&
         kernel.ranks.value_or(collective.rank_count()) == collective.rank_count();
}

/// The kinds of kernel that took the most time.
std::string kernels_in_brief(std::span<const NcclKernel> kernels) {
  constexpr std::size_t most_listed = 5;
  std::map<std::string, double> time_by_kind;
  for (const auto& kernel : kernels) {
    const auto op = operation_of(kernel);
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
  std::vector<NcclKernel> kernels;
  std::int64_t gpu = 0;
  try {
    const auto trace = parse_trace(text, file);
    for (const auto& event : trace.at("traceEvents")) kernels.push_back(kernel_of(event));
    const auto& rank = trace.at("distributedInfo").at("rank");
    if (!rank.is_number_integer())
      throw BadInput{file, "the trace's rank is not a whole number", "export it again"};
    gpu = rank.get<std::int64_t>();
  } catch (const TraceJson::exception& error) {
    const std::string_view cause = error.what();
    throw BadInput{file,
                   fmt::format("this is not a whole PyTorch profiler trace: {}",
                               in_quotes(cause.substr(cause.find("] ") + 2))),
                   "a trace has 'traceEvents', and the rank under 'distributedInfo'"};
  }
  std::ranges::stable_sort(kernels, {}, &NcclKernel::start_us);

  std::vector<TimingRow> rows;
  bool all_sized = true;
  for (const auto& kernel : kernels) {
    if (!ran(kernel, collective)) continue;
    all_sized &= kernel.bytes.has_value();
    rows.push_back(
        {file, gpu, std::ssize(rows), kernel.start_us * 1e6L, kernel.duration_us * 1e6L});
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
