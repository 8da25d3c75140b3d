#include "configs/importers/chakra/rank_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "configs/values/quantities.hpp"
#include "sim/schedule/wait_order.hpp"

namespace collsim {
namespace {

/// Nodes are known here by their position in the file.
struct ChakraOrder {
  std::vector<std::uint32_t> sequence;  // as in the file, but each after those that it awaits
  std::vector<std::vector<std::uint32_t>> awaited;
};

using AwaitedNodes = std::vector<std::vector<std::uint32_t>>;

WaitOrder sorted_nodes(const AwaitedNodes& awaited) {
  return in_wait_order(awaited.size(), [&](std::uint32_t at) -> auto& { return awaited[at]; });
}

/// PyTorch's control dependencies are its call tree, and a caller may need its callee's data.
/// So where the two kinds make a cycle, data decides the order.
std::vector<std::uint32_t> order_by_data(const ChakraFile& file, AwaitedNodes& awaited,
                                         const AwaitedNodes& control, TraceFacts& facts) {
  for (std::size_t at = 0; at < awaited.size(); ++at) {
    awaited[at].resize(awaited[at].size() - control[at].size());
  }
  WaitOrder order = sorted_nodes(awaited);
  if (!order.cycle.empty()) {
    file.refuse(file.nodes[order.cycle.front()],
                fmt::format("depends on its own data, by way of node {}",
                            file.nodes[order.cycle[1 % order.cycle.size()]].id),
                "no order of the nodes meets such a cycle; convert the trace again");
  }
  std::vector<bool> is_earlier(awaited.size());
  for (const std::uint32_t at : order.sequence) {
    for (const std::uint32_t other : control[at]) {
      if (is_earlier[other]) {
        awaited[at].push_back(other);
      } else {
        ++facts.not_modelled["control dependencies against the order of data, left out"];
      }
    }
    is_earlier[at] = true;
  }
  return std::move(order.sequence);
}

/// Resolves and counts a file's dependencies. Refuses a repeated id, and a cycle of data.
ChakraOrder order_nodes(const ChakraFile& file, TraceFacts& facts) {
  std::map<std::uint64_t, std::uint32_t> positions;
  for (const ChakraNode& node : file.nodes) {
    if (positions.try_emplace(node.id, positions.size()).second) continue;
    file.refuse(node, "has the id of an earlier one", "the file is corrupt, or holds two traces");
  }
  const auto resolved = [&](const std::vector<std::uint64_t>& ids, std::int64_t& total,
                            std::int64_t& dangling) {
    std::vector<std::uint32_t> found;
    for (const std::uint64_t id : ids) {
      if (const auto at = positions.find(id); at != positions.end()) found.push_back(at->second);
    }
    total += std::ssize(ids);
    dangling += std::ssize(ids) - std::ssize(found);
    return found;
  };

  ChakraOrder order;
  AwaitedNodes control;
  for (const ChakraNode& node : file.nodes) {
    auto& both = order.awaited.emplace_back(
        resolved(node.data_dependencies, facts.data_dependencies, facts.dangling_data));
    control.push_back(
        resolved(node.control_dependencies, facts.control_dependencies, facts.dangling_control));
    both.insert(both.end(), control.back().begin(), control.back().end());
  }
  order.sequence = sorted_nodes(order.awaited).sequence;
  if (order.sequence.size() < file.nodes.size()) {
    order.sequence = order_by_data(file, order.awaited, control, facts);
  }
  return order;
}

constexpr auto chakra_type_names =
    std::to_array<std::string_view>({"invalid", "metadata", "load", "store", "compute", "send",
                                     "receive", "collective", "unknown"});

/// By `comm_type`. The next one is a barrier.
constexpr std::array chakra_operations{
    Operation::all_reduce, Operation::reduce,         Operation::all_gather,
    Operation::gather,     Operation::scatter,        Operation::broadcast,
    Operation::all_to_all, Operation::reduce_scatter, Operation::reduce_scatter};
constexpr std::int64_t chakra_barrier = chakra_operations.size();

/// Past this many, the events that stand for one node's end are joined in an operation.
constexpr std::size_t most_events_handed_on = 8;

bool communicates(ChakraType type) {
  return type == ChakraType::send || type == ChakraType::receive || type == ChakraType::collective;
}

std::optional<std::int64_t> peer_of(const ChakraNode& node) {
  return node.type == ChakraType::send ? node.destination : node.source;
}

/// Empty where the node is simulated as what it is.
std::string_view why_not_modelled(const ChakraNode& node) {
  if (node.type == ChakraType::compute || node.type == ChakraType::metadata) return {};
  if (node.type == ChakraType::load || node.type == ChakraType::store) return "memory nodes";
  if (!communicates(node.type)) return "nodes of no known type";
  if (node.on_cpu) return "CPU-side communication nodes";
  if (node.type != ChakraType::collective) {
    return node.size && peer_of(node) ? "" : "sends and receives without a size or a peer";
  }
  if (!node.comm_type || *node.comm_type < 0 || *node.comm_type > chakra_barrier) {
    return "collectives of no known type";
  }
  return node.size || node.comm_type == chakra_barrier ? "" : "collectives without a size";
}

class RankProgramWriter {
 public:
  RankProgramWriter(const ChakraFile& file, Program& graph, TraceFacts& facts)
      : file_{file}, graph_{graph}, facts_{facts}, endings_(file.nodes.size()) {}

  ChakraProgram write() && {
    const ChakraOrder order = order_nodes(file_, facts_);
    put_busiest_stream_first();
    count_loose_collectives(order);
    for (const std::uint32_t at : order.sequence) {
      Events after;
      for (const std::uint32_t earlier : order.awaited[at]) {
        after.insert(after.end(), endings_[earlier].begin(), endings_[earlier].end());
      }
      endings_[at] = add_node(file_.nodes[at], latest_of_each_stream(std::move(after)));
    }
    return std::move(written_);
  }

 private:
  using Events = std::vector<EventId>;
  /// A thread of the CPU, or a stream of the GPU.
  using Processor = std::pair<bool, std::int64_t>;

  static Processor processor_of(const ChakraNode& node) {
    const std::int64_t thread = node.thread.value_or(0);
    return {node.on_cpu, node.on_cpu ? thread : node.stream.value_or(thread)};
  }

  void put_busiest_stream_first() {
    std::map<Processor, double> work;
    for (const ChakraNode& node : file_.nodes) {
      if (node.type != ChakraType::compute || node.on_cpu) continue;
      work[processor_of(node)] += node.duration.count();
    }
    const auto busiest = std::ranges::max_element(work, {}, [](auto& one) { return one.second; });
    if (busiest != work.end()) processor_streams_[busiest->first] = 0;
  }

  /// PyTorch's traces often lack the waits between streams, and then hide communication too well.
  void count_loose_collectives(const ChakraOrder& order) {
    const auto is_on_cpu = [&](std::uint32_t at) { return file_.nodes[at].on_cpu; };
    std::vector<bool> is_awaited(file_.nodes.size());
    bool kernels_follow = false;
    for (auto at = order.sequence.rbegin(); at != order.sequence.rend(); ++at) {
      const ChakraNode& node = file_.nodes[*at];
      const auto& awaited = order.awaited[*at];
      for (const std::uint32_t earlier : awaited) is_awaited[earlier] = true;
      if (node.type == ChakraType::compute && !node.on_cpu) kernels_follow = true;
      if (node.type != ChakraType::collective || !why_not_modelled(node).empty()) continue;
      if (!awaited.empty() && std::ranges::all_of(awaited, is_on_cpu)) {
        ++facts_.not_modelled["collectives that wait only for the CPU, so may start too early"];
      }
      if (kernels_follow && !is_awaited[*at]) {
        ++facts_.not_modelled["collectives that no node waits for, so overlap all later work"];
      }
    }
  }

  /// Events rise along a stream.
  [[nodiscard]] Events latest_of_each_stream(Events events) const {
    const auto stream_of = [&](EventId event) { return event_streams_[event]; };
    std::ranges::sort(events, [&](EventId a, EventId b) {
      return std::pair{stream_of(a), b} < std::pair{stream_of(b), a};
    });
    events.erase(std::ranges::unique(events, {}, stream_of).begin(), events.end());
    return events;
  }

  [[nodiscard]] std::size_t new_stream() const { return written_.program.streams.size(); }

  EventId add_op(std::size_t stream, Op op, const Events& after) {
    for (const EventId event : after) op.after.push_back(event);
    written_.program.add(stream, std::move(op));
    event_streams_.push_back(stream);
    return written_.program.event(stream);
  }

  /// Returns the events with which the node ends.
  Events add_node(const ChakraNode& node, Events after) {
    ++facts_.nodes[std::string{chakra_type_names.at(static_cast<std::size_t>(node.type))}];
    const std::string_view unmodelled = why_not_modelled(node);
    if (!unmodelled.empty()) {
      ++facts_.not_modelled[fmt::format("{}, which take their recorded time", unmodelled)];
    }
    if (!unmodelled.empty() || !communicates(node.type)) return {add_work(node, after)};
    if (node.type != ChakraType::receive) return {add_call(node, after)};

    // Senders do not wait for the receiver to be ready, or a ring that sends first would deadlock.
    after.push_back(add_call(node, {}));
    if (after.size() <= most_events_handed_on) return after;
    return {add_op(new_stream(), {.label = graph_.label("receive")}, after)};
  }

  EventId add_work(const ChakraNode& node, const Events& after) {
    if (node.duration > longest_run) {
      file_.refuse(node, "lasts longer than the clock holds", "durations are in microseconds");
    }
    if (node.lacks_duration()) {
      ++facts_.not_modelled[node.on_cpu ? "CPU nodes without a duration, which take no time"
                                        : "compute nodes without a duration, which take no time "
                                          "until a GPU model is named"];
    }
    const bool is_compute = node.type == ChakraType::compute;
    const std::string_view on_gpu = is_compute ? "compute" : "as recorded";
    const std::size_t stream =
        processor_streams_.try_emplace(processor_of(node), new_stream()).first->second;
    return add_op(
        stream,
        {.work = on_clock(node.duration), .label = graph_.label(node.on_cpu ? "host" : on_gpu)},
        after);
  }

  EventId add_call(const ChakraNode& node, const Events& after) {
    const Bytes size{node.size.value_or(0)};
    if (size < Bytes{} || size > largest_size) {
      file_.refuse(node, fmt::format("has a comm_size of {}", size.count), "expected 0 to 1 PiB");
    }
    ChakraChannel channel{.type = node.type};
    ChakraCall call{&node};
    std::string_view name = chakra_type_names.at(static_cast<std::size_t>(node.type));
    if (node.type == ChakraType::collective) {
      channel.group = node.group;
      if (node.comm_type != chakra_barrier) call.op = chakra_operations.at(*node.comm_type);
      name = call.op ? name_of(*call.op) : "barrier";
      if (node.skips_dimensions) {
        ++facts_.not_modelled["collectives on only some dimensions, which span their whole group"];
      }
    } else {
      channel.peer = *peer_of(node);
      channel.tag = node.tag.value_or(0);
    }
    ++facts_.traffic[{std::string{name}, size}];

    const auto [entry, is_new] = memberships_.try_emplace(channel, written_.memberships.size());
    if (is_new) written_.memberships.push_back({std::move(channel), new_stream()});
    ChakraCalls& membership = written_.memberships[entry->second];
    membership.calls.push_back(call);
    return add_op(membership.stream, {.membership = entry->second, .label = graph_.label(name)},
                  after);
  }

  const ChakraFile& file_;
  Program& graph_;
  TraceFacts& facts_;
  ChakraProgram written_;
  std::vector<Events> endings_;             // by node
  std::vector<std::size_t> event_streams_;  // by event
  std::map<Processor, std::size_t> processor_streams_;
  std::map<ChakraChannel, std::uint32_t> memberships_;
};

}  // namespace

ChakraProgram program_of_rank(const ChakraFile& file, Program& graph, TraceFacts& facts) {
  return RankProgramWriter{file, graph, facts}.write();
}

}  // namespace collsim
