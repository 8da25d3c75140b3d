#include "configs/timings/profiler_events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "configs/timings/timings.hpp"

namespace collsim {
namespace {

using TraceJson = nlohmann::json;

std::string text_at(const TraceJson& object, const char* key) {
  if (!object.contains(key)) return "";
  return object[key].is_string() ? object[key].get<std::string>() : object[key].dump();
}

/// By the names of PyTorch's scalar types.
std::optional<double> scalar_width(const std::string& type) {
  static const std::map<std::string, double> widths{
      {"byte", 1},     {"char", 1}, {"bool", 1},  {"short", 2}, {"half", 2},
      {"bfloat16", 2}, {"int", 4},  {"float", 4}, {"long", 8},  {"double", 8}};
  if (type.starts_with("float8")) return 1;
  return widths.contains(type) ? std::optional{widths.at(type)} : std::nullopt;
}

GpuKernel kernel_of(const TraceJson& event) {
  const std::string name = lower_case(text_at(event, "name"));
  GpuKernel kernel{event.at("ts").get<double>(), event.at("dur").get<double>(),
                   name.starts_with("nccl") || name.starts_with("rccl")};
  if (name.find("ep::intranode::") != std::string::npos ||
      name.find("ep::internode") != std::string::npos) {
    kernel.communicates = kernel.is_deep_ep = true;
    kernel.name = name.find("intranode") == std::string::npos ? "internode" : "intranode";
    return kernel;
  }
  if (!kernel.communicates) return kernel;
  const auto args = event.value("args", TraceJson::object());
  kernel.name = plain_spelling(args.value("Collective name", name));
  const auto width = scalar_width(lower_case(args.value("dtype", "")));
  if (width && args.contains("In msg nelems"))
    kernel.bytes =
        *width * std::max(args.value("In msg nelems", 0.0), args.value("Out msg nelems", 0.0));
  if (args.contains("Group size")) kernel.ranks = args.at("Group size").get<double>();
  kernel.group = text_at(args, "Process Group Name") + text_at(args, "Process Group Ranks");
  // A long list is cut short, and then is no JSON.
  if (const auto members = TraceJson::parse(text_at(args, "Process Group Ranks"), nullptr, false);
      members.is_array())
    members.get_to(kernel.members);
  for (const char* key : {"Dst Rank", "Src Rank"}) {
    if (args.contains(key) && args[key].is_number_integer() && args[key] >= 0)
      kernel.peer = args[key].get<std::int64_t>();
  }
  return kernel;
}

/// Takes each event as it is parsed and drops it, as they are nearly the whole file.
class EventTaker {
 public:
  EventTaker(ProfilerEvents& events, bool with_compute)
      : events_{events}, with_compute_{with_compute} {}

  void take(const TraceJson& event) {
    constexpr std::string_view step_mark = "ProfilerStep#";
    const std::string category = lower_case(text_at(event, "cat"));
    if (category == "kernel" || category == "gpu_memcpy" || category == "gpu_memset") {
      GpuKernel kernel = kernel_of(event);
      if (kernel.communicates || with_compute_) events_.kernels.push_back(std::move(kernel));
    } else if (const std::string name = text_at(event, "name"); name.starts_with(step_mark)) {
      const std::string number = name.substr(step_mark.size(), 15);
      if (!all_digits(number)) return;
      // The GPU lags the host, so its own marks count where there are any.
      auto& starts = category == "gpu_user_annotation" ? on_gpu_ : events_.step_starts_us;
      double& start =
          starts.try_emplace(std::stoll(number), event.at("ts").get<double>()).first->second;
      start = std::min(start, event.at("ts").get<double>());
    }
  }

  void finish() {
    for (const auto& [step, start] : on_gpu_) events_.step_starts_us[step] = start;
    std::ranges::stable_sort(events_.kernels, {}, &GpuKernel::start_us);
  }

 private:
  ProfilerEvents& events_;
  bool with_compute_;
  std::map<std::int64_t, double> on_gpu_;
};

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

// Longer names come first, as "allreduce" holds "reduce".
std::optional<Operation> GpuKernel::operation() const {
  using enum Operation;
  for (const Operation op : {all_reduce, reduce_scatter, all_gather, all_to_all, send_recv,
                             broadcast, reduce, gather, scatter}) {
    if (name.find(plain_spelling(name_of(op))) != std::string::npos) return op;
  }
  return std::nullopt;
}

ProfilerEvents read_profiler_events(std::string_view text, const Location& file,
                                    bool with_compute) {
  constexpr int deepest = 64;
  ProfilerEvents events;
  EventTaker taker{events, with_compute};
  bool in_events = false;
  try {
    const auto trace =
        TraceJson::parse(text, [&](int depth, TraceJson::parse_event_t step, TraceJson& value) {
          if (depth > deepest)
            throw BadInput{file, "the trace is nested too deeply", "export it again"};
          if (depth == 1 && step == TraceJson::parse_event_t::key)
            in_events = value == "traceEvents";
          const bool is_event =
              in_events && depth == 2 && step == TraceJson::parse_event_t::object_end;
          if (is_event) taker.take(value);
          return !is_event;
        });
    std::ignore = trace.at("traceEvents");
    const auto& rank = trace.at("distributedInfo").at("rank");
    if (!rank.is_number_integer())
      throw BadInput{file, "the trace's rank is not a whole number", "export it again"};
    events.rank = rank.get<std::int64_t>();
    for (const auto& group : trace.at("distributedInfo").value("pg_config", TraceJson::array())) {
      if (text_at(group, "pg_desc") == "EXPERT_MODEL_PARALLEL_GROUP")
        group.at("ranks").get_to(events.expert_group);
    }
    events.base_ns = trace.value("baseTimeNanoseconds", std::int64_t{0});
  } catch (const TraceJson::exception& error) {
    const std::string_view cause = error.what();
    throw BadInput{file,
                   fmt::format("this is not a whole PyTorch profiler trace: {}",
                               in_quotes(cause.substr(cause.find("] ") + 2))),
                   "a trace has 'traceEvents', and the rank under 'distributedInfo'"};
  }
  taker.finish();
  return events;
}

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
