#include "sim/runtime/lanes.hpp"

#include <algorithm>
#include <span>

namespace collsim {
namespace {

/// Relates events to the operations of the first stream.
struct FirstStream {
  explicit FirstStream(const RankProgram& program)
      : ops{program.streams.front()},
        ended_by(program.events),
        first_to_await(program.events, ops.size()),
        is_taken(2 * ops.size() + 1) {
    for (std::size_t at = ops.size(); at-- > 0;) {
      if (ops[at].event != no_event) ended_by[ops[at].event] = at + 1;
      for (const EventId awaited : ops[at].after) first_to_await[awaited] = at;
      is_taken[2 * at + 1] = ops[at].communication != Op::computes;
    }
  }

  /// Takes the places beside which the stream may run, if all are free.
  bool take_in(std::span<const Op> stream) {
    std::vector<std::size_t> begins;
    for (std::size_t ended = 0; const Op& op : stream) {
      for (const EventId awaited : op.after) ended = std::max(ended, ended_by[awaited]);
      begins.push_back(2 * ended);
    }
    std::vector<bool> taken = is_taken;
    std::size_t end = is_taken.size();
    std::size_t seen_from = end;
    for (std::size_t at = stream.size(); at-- > 0;) {
      if (stream[at].event != no_event)
        end = std::min(end, 2 * first_to_await[stream[at].event] + 1);
      for (std::size_t place = begins[at]; place < std::min(end, seen_from); ++place) {
        if (is_taken[place]) return false;
        taken[place] = true;
      }
      seen_from = begins[at];
    }
    is_taken = std::move(taken);
    return true;
  }

  std::span<const Op> ops;
  std::vector<std::size_t> ended_by;        // by event: how many operations have ended by then
  std::vector<std::size_t> first_to_await;  // by event
  /// By a call of the lane. Operation i is place 2i + 1, and the gap before it is place 2i.
  std::vector<bool> is_taken;
};

}  // namespace

std::vector<std::uint32_t> lanes_of(const RankProgram& program) {
  FirstStream first{program};
  std::vector<std::uint32_t> lanes;
  for (std::uint32_t stream = 0; stream < program.streams.size(); ++stream) {
    const std::uint32_t lane = stream == 0 || first.take_in(program.streams[stream]) ? 0 : stream;
    for (const Op& op : program.streams[stream]) {
      if (op.communication == Op::computes) continue;
      lanes.resize(std::max<std::size_t>(lanes.size(), op.membership + 1));
      lanes[op.membership] = lane;
    }
  }
  return lanes;
}

}  // namespace collsim
