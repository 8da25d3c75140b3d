#include "reports/trace_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <queue>
#include <tuple>
#include <utility>

namespace collsim {
namespace {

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

}  // namespace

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

}  // namespace collsim
