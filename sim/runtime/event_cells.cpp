#include "sim/runtime/event_cells.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "topologies/jagged.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_cells_tried = 8;

struct StreamOp {
  std::uint32_t stream = 0;
  std::uint32_t number = 0;
};

/// Calls `visit(op, where)` in the order of their numbers.
template <class Visit>
void each_op(const RankProgram& program, const Visit& visit) {
  StreamOp where;
  for (; where.stream < program.streams.size(); ++where.stream) {
    for (const Op& op : program.streams[where.stream]) {
      visit(op, where);
      ++where.number;
    }
  }
}

}  // namespace

EventCells::EventCells(const RankProgram& program) : places(program.events) {
  std::vector<StreamOp> writers(program.events);
  const auto readers = Jagged<StreamOp>::filed(program.events, [&](const auto& file) {
    each_op(program, [&](const Op& op, StreamOp where) {
      if (op.event != no_event) writers[op.event] = where;
      for (const EventId awaited : op.after) file(awaited, where);
    });
  });

  std::uint32_t stream = 0;
  std::vector<std::uint32_t> ended(program.streams.size());  // as far as this stream knows
  std::deque<EventId> latest;                                // of this stream, each in its own cell
  const auto is_spent = [&](EventId event) {
    return std::ranges::all_of(readers[event],
                               [&](StreamOp one) { return one.number < ended[one.stream]; });
  };
  each_op(program, [&](const Op& op, StreamOp where) {
    if (std::exchange(stream, where.stream) != where.stream) {
      std::ranges::fill(ended, 0);
      latest.clear();
    }
    ended[stream] = where.number + 1;
    for (const EventId awaited : op.after) {
      const StreamOp writer = writers[awaited];
      ended[writer.stream] = std::max(ended[writer.stream], writer.number + 1);
    }
    if (op.event == no_event) return;
    const auto spent = std::ranges::find_if(latest, is_spent);
    places[op.event] = {spent == latest.end() ? cells++ : places[*spent].cell, stream,
                        where.number};
    if (spent != latest.end()) latest.erase(spent);
    if (latest.size() == most_cells_tried) latest.pop_back();
    latest.push_front(op.event);
  });
}

}  // namespace collsim
