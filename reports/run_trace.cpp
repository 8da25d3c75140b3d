#include "reports/run_trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <queue>
#include <ranges>
#include <span>
#include <tuple>
#include <utility>

#include "reports/json.hpp"
#include "reports/notable_gpus.hpp"
#include "reports/run_report.hpp"
#include "reports/summary.hpp"
#include "sim/runtime/job_times.hpp"
#include "sim/runtime/trial.hpp"
#include "sim/workloads/one_call.hpp"
#include "topologies/cluster.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

enum class TrackKind : std::uint8_t { activity, stream, send, receive };

struct TraceSlice {
  VertexId vertex = 0;
  TrackKind kind = TrackKind::activity;
  Interval span;
  std::string name;
  Json::Object arguments;
  std::size_t arrow = 0;  // that a send starts and a receive ends
};

/// A span in which a message is on a link.
struct LinkSlice {
  LinkId link = 0;
  Interval span;
};

/// Perfetto's clock. Tracks are shared out on it, so that rounding makes no slices overlap.
using TraceTime = std::chrono::nanoseconds;

TraceTime on_trace_clock(Duration time) { return std::chrono::round<TraceTime>(time); }

/// Some versions of Perfetto multiply by 1000 and truncate. They would start a slice at 1.001 a
/// nanosecond early, inside the one before, so such a time gets a further digit.
std::string trace_microseconds(TraceTime time) {
  const auto exact = static_cast<double>(time.count());
  const bool read_early = exact / 1000 * 1000 < exact;
  return fmt::format("{}.{:03}{}", time.count() / 1000, time.count() % 1000, read_early ? "1" : "");
}

constexpr auto track_kind_names =
    std::to_array<std::string_view>({"work", "stream", "send", "receive"});

class TraceWriter {
 public:
  explicit TraceWriter(const Cluster& cluster) : cluster_{cluster} {}

  /// A slice that overlaps another of its kind goes to a further track.
  void add_slices(std::vector<TraceSlice> slices) {
    std::ranges::stable_sort(slices, {}, [](const TraceSlice& slice) {
      return std::tuple{slice.vertex, slice.kind, slice.span.start};
    });
    using Track = std::pair<TraceTime, std::int64_t>;  // when it is free, and its thread
    std::priority_queue<Track, std::vector<Track>, std::greater<>> tracks;
    const TraceSlice* before = nullptr;
    for (const TraceSlice& slice : slices) {
      if (before != nullptr && (before->vertex != slice.vertex || before->kind != slice.kind)) {
        tracks = {};
      }
      before = &slice;
      const TraceTime start = on_trace_clock(slice.span.start);
      const TraceTime end = std::max(on_trace_clock(slice.span.end), start + TraceTime{1});
      if (tracks.empty() || tracks.top().first > start) {
        tracks.emplace(start, add_thread(slice, tracks.size()));
      }
      const std::int64_t thread = tracks.top().second;
      tracks.pop();
      tracks.emplace(end, thread);
      add_slice(slice, thread, start, end);
    }
    // Perfetto drops an arrow whose end it meets first, and takes equal times in the file's order.
    for (const std::string& end : std::exchange(arrow_ends_, {})) add(end);
  }

  /// `changes` has how many more messages are on the link from each moment.
  void add_counter(LinkId link, const std::string& name, const std::map<TraceTime, int>& changes) {
    const std::int64_t process = process_of(cluster_.source(link));
    const std::string quoted = json_line(name);
    int messages = 0;
    for (const auto& [time, change] : changes) {
      if (change == 0) continue;
      messages += change;
      add(fmt::format(R"("ph":"C","pid":{},"ts":{},"name":{},"args":{{"messages":{}}})", process,
                      trace_microseconds(time), quoted, messages));
    }
  }

  [[nodiscard]] std::string text() const {
    return fmt::format("{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[{}\n]}}\n", events_);
  }

 private:
  void add(std::string_view members) {
    events_ += fmt::format("{}\n{{{}}}", events_.empty() ? "" : ",", members);
  }

  /// A GPU's node, or any other part itself.
  std::int64_t process_of(VertexId vertex) {
    const bool on_node = cluster_.is_gpu(vertex);
    const std::int64_t process = 1 + std::int64_t{on_node ? cluster_.node_of[vertex] : vertex};
    if (!std::exchange(named_[process], true)) {
      add(fmt::format(R"("ph":"M","pid":{},"name":"process_name","args":{{"name":{}}})", process,
                      json_line(on_node ? cluster_.node(vertex).name : cluster_.name(vertex))));
    }
    return process;
  }

  /// No thread has the number of a process, as whose main thread Perfetto would take it.
  std::int64_t add_thread(const TraceSlice& slice, std::size_t earlier) {
    const std::int64_t thread = std::ssize(cluster_.vertices) + ++threads_;
    std::string name = fmt::format("{} {}", cluster_.name(slice.vertex),
                                   track_kind_names.at(static_cast<std::size_t>(slice.kind)));
    if (earlier > 0) name += fmt::format(" ({})", earlier + 1);
    add(fmt::format(R"("ph":"M","pid":{},"tid":{},"name":"thread_name","args":{{"name":{}}})",
                    process_of(slice.vertex), thread, json_line(name)));
    return thread;
  }

  void add_slice(const TraceSlice& slice, std::int64_t thread, TraceTime start, TraceTime end) {
    const std::string place = fmt::format(R"("pid":{},"tid":{},"ts":{})", process_of(slice.vertex),
                                          thread, trace_microseconds(start));
    add(fmt::format(R"("ph":"X",{},"dur":{},"cat":"{}","name":{},"args":{})", place,
                    trace_microseconds(end - start),
                    track_kind_names.at(static_cast<std::size_t>(slice.kind)),
                    json_line(slice.name), json_line(slice.arguments)));
    if (slice.kind < TrackKind::send) return;
    const std::string arrow =
        fmt::format(R"({},"id":{},"cat":"message","name":"message")", place, slice.arrow);
    if (slice.kind == TrackKind::send) {
      add(R"("ph":"s",)" + arrow);
    } else {
      // "bp" binds an arrow's end to the slice that holds it, and not to the next.
      arrow_ends_.push_back(R"("ph":"f","bp":"e",)" + arrow);
    }
  }

  const Cluster& cluster_;
  std::map<std::int64_t, bool> named_;  // by process
  std::int64_t threads_ = 0;
  std::vector<std::string> arrow_ends_;
  std::string events_;
};

/// In Chrome's trace event format, which Perfetto opens.
std::string chrome_trace(const Cluster& cluster, std::vector<TraceSlice> slices,
                         std::span<const LinkSlice> on_links) {
  std::map<LinkId, std::map<TraceTime, int>> changes;
  for (const auto& [link, span] : on_links) {
    ++changes[link][on_trace_clock(span.start)];
    --changes[link][on_trace_clock(span.end)];
  }
  TraceWriter writer{cluster};
  writer.add_slices(std::move(slices));
  // A counter is known by its name, so each of some parallel cables needs its own.
  std::map<std::string, int> uses;
  for (const auto& [link, moments] : changes) {
    std::string name =
        cluster.name(cluster.source(link)) + " -> " + cluster.name(cluster.target(link));
    if (const int count = ++uses[name]; count > 1) name += fmt::format(" ({})", count);
    writer.add_counter(link, name, moments);
  }
  return writer.text();
}

/// Past this many, even of ranks that were asked for, it holds only the start of the trial.
constexpr double most_operation_slices = 1e6;

class TraceMaker {
 public:
  TraceMaker(const Scenario& scenario, const RunResult& result)
      : scenario_{scenario},
        result_{result},
        simulation_{*result.details->simulation},
        log_{*result.details->log},
        workers_{simulation_.plans().roster().workers},
        slices_of_(scenario.cluster->gpus()),
        is_traced_(scenario.cluster->vertices.size()) {
    // A flow is nothing but its message.
    if (flows_of(scenario.workload) != nullptr) return;
    for (std::uint32_t worker = 0; worker < workers_.size(); ++worker) {
      const RankProgram& program = *workers_[worker].program;
      const double beside = program.ops() - program.streams.front().size();
      slices_of_[workers_[worker].gpu] +=
          logged(worker).activities.size() + beside * scenario.workload.iterations;
    }
  }

  Trace make(const std::optional<std::vector<VertexId>>& wanted) && {
    double slices = 0;
    for (const VertexId gpu : wanted ? *wanted : chosen_gpus()) {
      if (!is_traced_[gpu]) slices += slices_of_[gpu];
      is_traced_[gpu] = true;
    }
    Duration until = never;
    if (slices > most_operation_slices) {
      until = on_clock(result_.time * (most_operation_slices / slices));
      left_out_.push_back("all after " + to_text(until));
    }
    for (std::uint32_t worker = 0; worker < workers_.size(); ++worker) {
      if (is_traced_[workers_[worker].gpu] && slices_of_[workers_[worker].gpu] > 0)
        add_operations(worker, until);
    }
    if (log_.keeps_messages && slices + traced_messages() <= most_trace_slices) {
      add_messages();
    } else if (result_.messages > 0) {
      left_out_.emplace_back("single messages");
    }
    return {chrome_trace(*scenario_.cluster, std::move(slices_), on_links_),
            fmt::format("{}", fmt::join(left_out_, ", and "))};
  }

 private:
  [[nodiscard]] const RankLog& logged(std::uint32_t worker) const {
    return log_.ranks[log_.folding->workers.class_of[worker]];
  }

  std::vector<VertexId> chosen_gpus() {
    if (std::reduce(slices_of_.begin(), slices_of_.end()) <= most_trace_slices)
      return scenario_.workload.gpus();
    std::vector<VertexId> chosen;
    double slices = 0;
    for (const VertexId gpu : notable_gpus(scenario_, result_)) {
      slices += slices_of_[gpu];
      if (slices > most_trace_slices && !chosen.empty()) break;
      if (slices_of_[gpu] > 0) chosen.push_back(gpu);
    }
    if (chosen.size() < workers_.size())
      left_out_.push_back(fmt::format("all but {} (--trace-ranks chooses others)",
                                      counted(std::ssize(chosen), "rank")));
    return chosen;
  }

  void add_operations(std::uint32_t worker, Duration until) {
    const auto& [gpu, job, program, start] = workers_[worker];
    const std::vector<std::string>& labels = scenario_.workload.jobs[job].program->labels;
    const auto add = [&, gpu = gpu](TrackKind kind, Interval span, std::string name) {
      if (span.start < until) slices_.push_back({gpu, kind, span, std::move(name)});
    };
    for (const auto& [span, label, doing] : logged(worker).activities) {
      add(TrackKind::activity, span, labels[label] + (doing == Doing::waiting ? " (waiting)" : ""));
    }
    for (const IterationLog& iteration : logged(worker).iterations) {
      auto record = iteration.ops.begin() + std::ssize(program->streams.front());
      for (const Op& op : std::views::join(std::views::drop(program->streams, 1))) {
        if (record->start < record->end)
          add(TrackKind::stream, {record->start, record->end}, labels[op.label]);
        ++record;
      }
    }
  }

  /// Visits the connections that join a GPU of the trace, and those between switches if it has all.
  template <class Visit>
  void each_connection(const Visit& visit) const {
    const bool traces_all =
        std::ranges::all_of(workers_, [&](const auto& worker) { return is_traced_[worker.gpu]; });
    for (const auto& [id, times] : log_.messages) {
      const Plan& plan = simulation_.plans()[id];
      for (ConnectionId at = 0; at < plan.schedule().connection_count(); ++at) {
        const Connection& one = plan.schedule().connections[at];
        if (!one.is_local() && (traces_all || is_traced_[plan.vertices[one.from]] ||
                                is_traced_[plan.vertices[one.to]]))
          visit(plan, at, times[at]);
      }
    }
  }

  [[nodiscard]] double traced_messages() const {
    double messages = 0;
    each_connection(
        [&](const Plan& /*plan*/, ConnectionId /*id*/, auto times) { messages += times.size(); });
    return messages;
  }

  void add_messages() {
    const Cluster& cluster = *scenario_.cluster;
    const auto network = simulation_.network();
    Path path;
    std::size_t arrow = 0;
    each_connection([&](const Plan& plan, ConnectionId id, std::span<const MessageTimes> times) {
      const Connection& connection = plan.schedule().connections[id];
      const VertexId from = plan.vertices[connection.from];
      const VertexId to = plan.vertices[connection.to];
      for (std::int64_t message = 0; message < std::ssize(times) && times[message].arrived != never;
           ++message) {
        const auto [began, left, landed, arrived] = times[message];
        const Json::Object size{{"bytes", plan.schedule().size(connection, message).count}};
        slices_.push_back(
            {from, TrackKind::send, {began, left}, "to " + cluster.name(to), size, ++arrow});
        slices_.push_back(
            {to, TrackKind::receive, {left, arrived}, "from " + cluster.name(from), size, arrow});
        network->move_to(began);
        network->route(path, plan.placed(), id, {scenario_.seed, result_.trial});
        for (const Load& load : path.loads) on_links_.push_back({load.link, {began, left}});
      }
    });
  }

  const Scenario& scenario_;
  const RunResult& result_;
  const Simulation& simulation_;
  const OpLog& log_;
  std::span<const Roster::PlacedWorker> workers_;
  std::vector<double> slices_of_;  // by GPU, of its operations
  std::vector<bool> is_traced_;    // by vertex
  std::vector<TraceSlice> slices_;
  std::vector<LinkSlice> on_links_;
  std::vector<std::string> left_out_;
};

}  // namespace

Trace run_trace(const Scenario& scenario, const RunResult& result,
                const std::optional<std::vector<VertexId>>& wanted) {
  if (result.details->log->ranks.empty()) {
    throw InvalidConfig{"", "there is no trace, as " + why_no_log(),
                        "trace fewer iterations or GPUs"};
  }
  return TraceMaker{scenario, result}.make(wanted);
}

}  // namespace collsim
