#include "configs/importers/chakra/node_order.hpp"

#include <fmt/format.h>

#include <map>

#include "sim/schedule/wait_order.hpp"

namespace collsim {
namespace {

using AwaitedNodes = std::vector<std::vector<std::uint32_t>>;

WaitOrder sorted_nodes(const AwaitedNodes& awaited) {
  return in_wait_order(awaited.size(), [&](std::uint32_t at) -> auto& { return awaited[at]; });
}

/// PyTorch's control dependencies are its call tree, and a caller may need its callee's data.
/// So where the two kinds make a cycle, data decides the order.
std::vector<std::uint32_t> order_by_data(const ChakraFile& file, AwaitedNodes& awaited,
                                         const AwaitedNodes& control, ReplayFacts& facts) {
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

}  // namespace

ChakraOrder order_nodes(const ChakraFile& file, ReplayFacts& facts) {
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

}  // namespace collsim
