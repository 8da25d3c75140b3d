#include "sim/libraries/msccl/lowering.hpp"

#include <fmt/format.h>

#include "sim/engine/meter.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

/// Past this many, the waits of a step are joined into one, so that those after it stay few.
constexpr std::size_t most_waits_handed_on = 8;

/// Chunks never straddle the ranks' blocks, which may be uneven.
std::vector<Range> chunk_ranges(const MscclProgram& program, const Collective& collective) {
  if (collective.op == Operation::all_reduce) return collective.elements().shares(program.chunks);
  std::vector<Range> ranges;
  for (Rank rank = 0; rank < program.ranks; ++rank) {
    const std::vector<Range> more = collective.block(rank).shares(program.chunks / program.ranks);
    ranges.insert(ranges.end(), more.begin(), more.end());
  }
  return ranges;
}

class MscclLowering {
 public:
  MscclLowering(ScheduleBuilder& builder, const Collective& collective)
      : builder_{builder},
        algorithm_{*collective.msccl},
        program_{algorithm_.program},
        chunk_layout_{builder.chunk_layout(chunk_ranges(program_, collective), {})},
        endings_(program_.steps.size()),
        connections_(algorithm_.messages.size()) {}

  void run() && {
    for (const MscclTurn& turn : algorithm_.turns) take(turn);
    for (Rank rank = 0; rank < program_.ranks; ++rank) deliver(rank);
    if (program_.op == Operation::all_to_all) builder_.deliver_by_origin();
  }

 private:
  using Waits = std::vector<Wait>;

  /// Only messages take time, so a step ends when certain messages have left or arrived.
  void take(const MscclTurn& turn) {
    const MscclStep& step = program_.steps[turn.step];
    const MscclBlock& block = program_.blocks[step.block];
    Waits waits = turn.step == block.first_step ? Waits{} : endings_[turn.step - 1];
    if (step.after) {
      waits.insert(waits.end(), endings_[*step.after].begin(), endings_[*step.after].end());
    }
    for (std::uint32_t at = 0; at < step.chunks; ++at) {
      if (step.action->receives) waits.push_back({.on = connections_[turn.first_received + at]});
      if (!step.action->sends) continue;
      const MscclContentId content = algorithm_.messages[turn.first_sent + at];
      const ConnectionId connection =
          open(block, *block.to, algorithm_.contents[content].chunk, waits);
      builder_.load(connection, {value_of(content), Value{}}, 0);
      connections_[turn.first_sent + at] = connection;
      waits = {{.on = connection, .until = Until::left}};
    }
    if (waits.size() > most_waits_handed_on) waits = {{.on = open(block, block.rank, 0, waits)}};
    endings_[turn.step] = std::move(waits);
  }

  ConnectionId open(const MscclBlock& block, Rank to, std::uint32_t chunk, const Waits& waits) {
    const ConnectionId connection =
        builder_.open({.from = block.rank,
                       .to = to,
                       .via = block.rank,
                       .channel = block.channel,
                       .sequence = {.chunk_layout = chunk_layout_, .first = chunk}});
    for (const Wait& wait : waits) builder_.add_wait(connection, wait);
    return connection;
  }

  /// Contents are made in order, so all up to this one have the connections that they need.
  Value value_of(MscclContentId id) {
    while (values_.size() <= id) values_.push_back(new_value(algorithm_.contents[values_.size()]));
    return values_[id];
  }

  Value new_value(const MscclContent& content) {
    switch (content.kind) {
      case MscclContent::Kind::input: return ScheduleBuilder::input(content.first);
      case MscclContent::Kind::received:
        return {connections_[content.second], Value::Kind::first_lap};
      case MscclContent::Kind::sum:
        return builder_.combine(Value::Kind::reduced,
                                std::array{values_[content.first], values_[content.second]});
      default: return {};
    }
  }

  void deliver(Rank rank) {
    const std::vector<MscclContentId>& output = algorithm_.outputs[rank];
    const std::size_t together =
        program_.op == Operation::all_to_all ? output.size() / program_.ranks : 1;
    std::vector<Value> options;
    for (const MscclContentId content : output) {
      options.push_back(value_of(content));
      if (options.size() < together) continue;
      builder_.deliver(rank, builder_.combine(Value::Kind::any_of, options));
      options.clear();
    }
  }

  ScheduleBuilder& builder_;
  const MscclAlgorithm& algorithm_;
  const MscclProgram& program_;
  ChunkLayoutId chunk_layout_;
  std::vector<Waits> endings_;             // by step
  std::vector<ConnectionId> connections_;  // by message
  std::vector<Value> values_;              // by content
};

}  // namespace

void require_msccl_to_fit(const Collective& collective) {
  const MscclProgram& program = collective.msccl->program;
  if (program.op != collective.op) {
    throw InvalidConfig{"collective.algorithm",
                        fmt::format("this algorithm is written for {}, and the collective is {}",
                                    name_of(program.op), name_of(collective.op)),
                        fmt::format("write 'op: {}', or name another file", name_of(program.op))};
  }
  if (program.ranks != collective.rank_count()) {
    throw InvalidConfig{
        "collective.algorithm",
        fmt::format("this algorithm is written for {} GPUs, and the collective has {}",
                    program.ranks, collective.rank_count()),
        fmt::format("choose as many, as with 'ranks: 0-{}'", program.ranks - 1)};
  }
}

void lower_msccl(ScheduleBuilder& builder, const Collective& collective) {
  require_msccl_to_fit(collective);
  if (!collective.msccl->stall.empty()) throw Unfinished{collective.msccl->stall};
  MscclLowering{builder, collective}.run();
}

}  // namespace collsim
