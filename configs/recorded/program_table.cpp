#include "configs/recorded/program_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "sim/schedule/collective.hpp"

namespace collsim {
namespace {

Operation operation_of(const OpKind& kind) {
  const auto says = [&](const char* word) { return kind.name.find(word) != std::string::npos; };
  if (says("scatter")) return Operation::reduce_scatter;
  if (says("gather")) return Operation::all_gather;
  return says("to") && says("all") && !says("reduce") ? Operation::all_to_all
                                                      : Operation::all_reduce;
}

class TableWriter {
 public:
  TableWriter(const JobGraph& graph, const OpTimes& times)
      : graph_{graph}, job_{graph.job()}, times_{times}, rows_of_(job_.ops.size()) {
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      const auto [first, last, share] = graph.launch_of(op);
      if (first != MatchedCalls::none && job_.computes(first)) cuts_[first][share] = 0;
    }
  }

  std::string write(std::int64_t steps) && {
    for (std::uint32_t op = 0; op < job_.ops.size();) op = write_worker(op, steps);
    std::string text = fmt::format("  recorded_steps: {}\n  groups:\n", steps);
    for (const auto& members : listed_)
      text += fmt::format("    - [{}]\n", fmt::join(members, ", "));
    return text + "  table: |\n    rank,name,op,amount,group,after\n" + table_;
  }

 private:
  using Rows = std::vector<std::int64_t>;
  static constexpr std::int64_t own_stream = -1;

  /// Steps that were not recorded in a row are parted by a barrier. Gives the next worker's first
  /// operation.
  std::uint32_t write_worker(std::uint32_t op, std::int64_t steps) {
    const std::uint32_t worker = job_.ops[op].worker;
    rank_ = job_.workers[worker].rank;
    last_rows_.clear();
    for (std::int64_t step = 0; step < steps; ++step) {
      barrier_.clear();
      if (step > 0 && !graph_.continues(step)) {
        const auto all = last_rows_ | std::views::values;
        const std::int64_t world =
            group_of({graph_.grid().traced.begin(), graph_.grid().traced.end()}, ~0U, 0);
        barrier_ = {add_row("between steps", "barrier", "", world, {all.begin(), all.end()})};
      }
      for (; op < job_.ops.size() && job_.ops[op].worker == worker && job_.ops[op].step == step;
           ++op)
        write_op(op);
    }
    while (op < job_.ops.size() && job_.ops[op].worker == worker) ++op;
    return op;
  }

  std::int64_t group_of(const Rows& members, std::uint32_t kind, std::int32_t named) {
    const auto [entry, is_new] = groups_.try_emplace({members, kind, named}, listed_.size());
    if (is_new) listed_.push_back(members);
    return entry->second;
  }

  std::int64_t add_row(std::string name, std::string_view op, std::string_view amount,
                       std::int64_t group, Rows after) {
    std::ranges::replace_if(
        name, [](unsigned char one) { return std::isalnum(one) == 0 && one != '_'; }, '-');
    if (last_rows_.contains(group)) std::erase(after, last_rows_[group]);
    for (std::int64_t& row : after) row = rows_ - row;
    table_ += fmt::format("    {},{},{},{},{},{}\n", rank_, name, op, amount,
                          group < 0 ? "" : std::to_string(group), fmt::join(after, " "));
    return last_rows_[group] = rows_++;
  }

  std::int64_t add_work(const std::string& name, double seconds, std::int64_t group, Rows after) {
    return add_row(name, "compute", fmt::format("{:.9f}", std::max(seconds, 0.0)), group,
                   std::move(after));
  }

  /// A call that did not wait for its members holds nothing up here either.
  Rows awaited_by(std::uint32_t op) {
    Rows after = graph_.waits_of(op).empty() ? barrier_ : Rows{};
    const auto [first, last, share] = graph_.launch_of(op);
    for (const std::uint32_t earlier : graph_.waits_of(op)) {
      if (earlier == last && job_.computes(first)) after.push_back(cuts_[first][share]);
      if (earlier != last &&
          (graph_.waits_for_call(earlier) || is_written_as_compute(graph_, earlier)))
        after.push_back(rows_of_[earlier]);
    }
    return after;
  }

  void write_op(std::uint32_t op) {
    const RecordedOp& own = job_.ops[op];
    const std::string& name = job_.kinds[own.kind].name;
    Rows after = awaited_by(op);
    if (!is_written_as_compute(graph_, op)) return write_call(op, std::move(after));
    const std::int64_t stream =
        job_.computes(op) ? own_stream : group_of({rank_}, own.kind, own.group);
    // It is cut wherever it launches a call.
    double done = -times_.gap[op];
    for (auto& [share, row] : cuts_[op]) {
      const double until = share * times_.own[op];
      row = add_work(name, until - std::exchange(done, until), stream, std::exchange(after, {}));
    }
    rows_of_[op] = add_work(name, std::max(times_.own[op], 0.0) - done, stream, std::move(after));
  }

  /// Sizes have two digits, as the simulator works out each size's profile anew.
  void write_call(std::uint32_t op, Rows after) {
    constexpr double nic_bytes_per_s = 50e9;
    constexpr double nvlink_bytes_per_s = 450e9;
    const std::span<const std::uint32_t> call = graph_.calls().members[graph_.calls().call_of[op]];
    Rows members;
    double seconds = 0;
    for (const std::uint32_t member : call) {
      const bool sends = job_.kinds[job_.ops[member].kind].scope == OpKind::Scope::send;
      members.insert(sends ? members.begin() : members.end(),
                     job_.workers[job_.ops[member].worker].rank);
      seconds += std::max(times_.own[member], 0.0) / call.size();
    }
    const RecordedOp& first = job_.ops[call.front()];
    const OpKind& kind = job_.kinds[first.kind];
    if (!kind.is_hop()) std::ranges::sort(members);
    const auto [lowest, highest] = std::ranges::minmax(members);
    const double rate = lowest / written_node_gpus == highest / written_node_gpus
                            ? nvlink_bytes_per_s
                            : nic_bytes_per_s;
    const bool is_send = kind.is_hop() && members.size() == 2;
    const double bytes =
        seconds * rate / (is_send ? 1 : bus_factor(operation_of(kind), std::ssize(members)));
    const std::int64_t group = group_of(members, first.kind, first.group);
    const std::string& name = job_.kinds[job_.ops[op].kind].name;
    if (times_.gap[op] > 1e-5) add_work("gap", times_.gap[op], group, std::exchange(after, {}));
    rows_of_[op] = add_row(name, is_send ? "send" : name_of(operation_of(kind)),
                           fmt::format("{:.1e}", bytes), group, std::move(after));
  }

  const JobGraph& graph_;
  const RecordedJob& job_;
  const OpTimes& times_;
  Rows rows_of_;  // by operation: its last
  std::unordered_map<std::uint32_t, std::map<double, std::int64_t>>
      cuts_;  // by compute and share: a row
  std::map<std::tuple<Rows, std::uint32_t, std::int32_t>, std::int64_t> groups_;
  std::vector<Rows> listed_;
  std::string table_;
  std::int64_t rows_ = 0;
  // Of the worker at hand.
  std::int64_t rank_ = 0;
  std::map<std::int64_t, std::int64_t> last_rows_;  // by group
  Rows barrier_;
};

}  // namespace

bool is_written_as_compute(const JobGraph& graph, std::uint32_t op) {
  if (graph.job().computes(op)) return true;
  const OpKind& kind = graph.job().kinds[graph.job().ops[op].kind];
  // The replicas' own calls stand beside a wait for them.
  return kind.name == "data-sync" || graph.calls().members[graph.calls().call_of[op]].size() == 1;
}

std::string program_table(const JobGraph& graph, const OpTimes& times, std::int64_t steps) {
  return TableWriter{graph, times}.write(steps);
}

}  // namespace collsim
