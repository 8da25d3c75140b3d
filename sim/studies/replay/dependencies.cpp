#include "sim/studies/replay/dependencies.hpp"

#include <algorithm>

namespace collsim {
namespace {

/// Tables round their times, and a kernel's recorded end may lie a little past the next one's
/// start.
Seconds slack_between(const RecordedOp& earlier, const RecordedOp& later) {
  const Seconds length = earlier.end - earlier.start;
  return Seconds{2e-6} +
         std::min({Seconds{5e-4}, length / 4, std::max(length, later.end - later.start) / 100});
}

bool follows_at_once(const RecordedOp& earlier, const RecordedOp& later) {
  return later.start - earlier.end < slack_between(earlier, later);
}

}  // namespace

bool DependencyFinder::takes_receive(const RecordedOp& op) const {
  const OpKind& kind = job_.kinds[op.kind];
  return kind.is_pass() &&
         (op.chunk < 0 ||
          op.chunk !=
              (kind.direction == OpKind::Direction::forward ? chunks_.first : chunks_.last));
}

DependencyFinder::Ends DependencyFinder::end_those_before(const RecordedOp& op) {
  Ends ends;
  for (auto& [key, stream] : streams_) {
    for (; !stream.running.empty(); stream.running.pop_front()) {
      const RecordedOp& earlier = job_.ops[stream.running.front()];
      if (earlier.end > op.start + slack_between(earlier, op)) break;
      stream.ended = stream.running.front();
      if (job_.kinds[earlier.kind].scope == OpKind::Scope::receive)
        stream.unused.push_back(*stream.ended);
    }
    if (!stream.ended) continue;
    const RecordedOp& last = job_.ops[*stream.ended];
    ends.nearest = std::min(ends.nearest, abs(op.start - last.end));
    if (!job_.kinds[last.kind].is_hop()) ends.busy_until = std::max(ends.busy_until, last.end);
  }
  return ends;
}

// Any collective that ended while the GPU was idle may have held compute back. Otherwise it takes
// better evidence: to have ended nearest to the start, and for a hop, at the very start or after
// the GPU had stood idle for a while.
bool DependencyFinder::held_back(const RecordedOp& last, std::uint32_t number,
                                 const Ends& ends) const {
  const Stream& compute = streams_.at(compute_stream);
  if (is_computing() || (compute.ended && last.end < job_.ops[*compute.ended].end)) return false;
  const RecordedOp& op = job_.ops[number];
  const OpKind& its = job_.kinds[last.kind];
  const Seconds distance = abs(op.start - last.end);
  const bool is_nearest = distance - batched_within <= ends.nearest;
  if (!its.is_hop()) return job_.computes(number) || is_nearest;
  const Seconds least_idle = distance < batched_within ? batched_within : slack_between(last, op);
  return is_nearest && ends.busy_until + least_idle < last.end &&
         (its.scope == OpKind::Scope::send || follows_at_once(last, op));
}

std::optional<std::uint32_t> DependencyFinder::running() const {
  for (const auto& [key, stream] : streams_) {
    if (!stream.running.empty() && (key == compute_stream || job_.kinds[key.first].is_wait()))
      return stream.running.front();
  }
  return std::nullopt;
}

std::vector<std::uint32_t> DependencyFinder::waits_of(std::uint32_t number) {
  const RecordedOp& op = job_.ops[number];
  const OpKind& kind = job_.kinds[op.kind];
  const bool computes = job_.computes(number);
  const Ends ends = end_those_before(op);
  Stream& compute = streams_[compute_stream];
  Stream& own = computes ? compute : streams_[{op.kind, op.group}];
  const auto follows = [&](const Stream& stream) {
    return stream.ended && follows_at_once(job_.ops[*stream.ended], op);
  };
  // A call that follows the last one at once was posted long before.
  if (!computes && !kind.is_wait() && kind.scope != OpKind::Scope::send && follows(own) &&
      !follows(compute)) {
    own.running.push_back(number);
    return {*own.ended};
  }
  bool needs_receive = takes_receive(op);
  const bool waits_for_all = computes && kind.name == "optimizer";
  std::vector<std::uint32_t> waits;
  for (auto& [key, stream] : streams_) {
    if (!stream.ended) continue;
    const RecordedOp& last = job_.ops[*stream.ended];
    if (needs_receive && job_.kinds[last.kind].direction == kind.direction &&
        !stream.unused.empty()) {
      needs_receive = false;
      waits.push_back(stream.unused.front());
      stream.unused.pop_front();
    } else if (&stream == &own || &stream == &compute || waits_for_all ||
               held_back(last, number, ends)) {
      waits.push_back(*stream.ended);
    }
  }
  own.running.push_back(number);
  return waits;
}

}  // namespace collsim
