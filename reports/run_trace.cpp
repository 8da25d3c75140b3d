#include "reports/run_trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "reports/notable_gpus.hpp"
#include "reports/run_explanation.hpp"
#include "reports/summary.hpp"
#include "reports/trace_writer.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/workloads/one_call.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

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
