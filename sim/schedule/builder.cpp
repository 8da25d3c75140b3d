#include "sim/schedule/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

constexpr std::int64_t most_messages_in_a_connection = std::numeric_limits<std::int32_t>::max() / 2;
/// In the schedule and the engine together; a pairwise all-to-all takes 125.
constexpr Bytes least_memory_a_connection = 120_B;

/// How far apart two connections go through the same parts.
std::int64_t offset_in_one_chunk_layout(const ChunkLayout& chunk_layout,
                                        const ChunkSequence& sequence,
                                        const ChunkSequence& source) {
  const std::int64_t parts = chunk_layout.parts();
  const std::int64_t ahead = (parts + source.first - sequence.first) % parts;
  const bool behind = ahead >= source.steps || parts - ahead < sequence.steps;
  return (behind ? ahead - parts : ahead) * chunk_layout.per_step();
}

/// The least offset at which `source` has delivered what each message of `connection` carries, or
/// none if they carry different elements. Where no constant offset is tight, all of `source` is
/// awaited.
std::optional<std::int64_t> data_offset(const Schedule& schedule, const Connection& connection,
                                        const Connection& source) {
  const ChunkLayout& ours = schedule.chunk_layout(connection);
  const ChunkLayout& theirs = schedule.chunk_layout(source);
  if (&ours == &theirs &&
      (ours.loops() == 1 || connection.sequence.steps == source.sequence.steps)) {
    return offset_in_one_chunk_layout(ours, connection.sequence, source.sequence);
  }
  const std::int64_t last = schedule.messages(source) - 1;
  if (connection.sequence.steps > 1 || source.sequence.steps > 1) return last;

  const Range wanted = ours.part(connection.sequence.first);
  const Range carried = theirs.part(source.sequence.first);
  if (wanted.end < carried.begin || carried.end < wanted.begin) return std::nullopt;
  const std::int64_t slice = theirs.slice_length();
  if (ours.slice_length() > slice) return last;
  const std::int64_t gap = wanted.begin - carried.begin;
  const std::int64_t slices_apart = gap > 0 ? ceil_div(gap, slice) : gap / slice;
  return std::min(last, ours.slice_length() == slice ? slices_apart : std::max(slices_apart, 0L));
}

}  // namespace

ScheduleBuilder::ScheduleBuilder(std::vector<VertexId> ranks, Bytes element_size,
                                 std::optional<Bytes> memory)
    : schedule_{.participants = std::move(ranks), .element_size = element_size}, memory_{memory} {
  schedule_.ranks = static_cast<Participant>(schedule_.participants.size());
}

void ScheduleBuilder::expect_connections(std::int64_t more) {
  const std::int64_t total = schedule_.connection_count() + more;
  if (total > most_connections) {
    throw InvalidConfig{
        "collective.algorithm",
        fmt::format("this algorithm needs {} connections on {} ranks, and the limit is {}", total,
                    schedule_.ranks, most_connections),
        "use fewer ranks, or an algorithm in which not every pair talks"};
  }
  if (const Bytes needed = least_memory_a_connection * total; needed > memory_.value_or(needed)) {
    throw InvalidConfig{
        "collective.algorithm",
        fmt::format("this algorithm's {} connections need {} of memory or more, and there is {}",
                    total, to_text(needed), to_text_like(*memory_, needed)),
        "use fewer ranks, or an algorithm in which not every pair talks; a naive all-to-all is "
        "bundled, unless --exact or --check full is given"};
  }
  if (schedule_.connections.empty()) schedule_.connections.reserve(total);
}

Participant ScheduleBuilder::enlist(VertexId a_switch) {
  const auto [entry, is_new] = switches_.try_emplace(a_switch, schedule_.participants.size());
  if (is_new) schedule_.participants.push_back(a_switch);
  return entry->second;
}

ChunkLayoutId ScheduleBuilder::chunk_layout(std::vector<Range> parts, Slicing slicing) {
  const ChunkLayout& added = schedule_.chunk_layouts.emplace_back(std::move(parts), slicing);
  const std::int64_t slices = added.loops() * added.per_step();
  if (slices > most_messages_in_a_connection / (2 * std::int64_t{added.parts()})) {
    throw InvalidConfig{
        "collective.chunk_size",
        fmt::format("one connection would carry over {} messages, which is the limit",
                    most_messages_in_a_connection / 2),
        "use a larger chunk_size or a smaller size"};
  }
  return static_cast<ChunkLayoutId>(schedule_.chunk_layouts.size() - 1);
}

Value ScheduleBuilder::combine(Value::Kind how, std::span<const Value> operands) {
  const auto is_something = [](Value value) { return value.kind != Value::Kind::nothing; };
  if (std::ranges::count_if(operands, is_something) < 2) {
    const auto lone = std::ranges::find_if(operands, is_something);
    return lone == operands.end() ? Value{} : *lone;
  }
  for (const Value operand : operands) {
    if (is_something(operand)) schedule_.combinations.push(operand);
    if (how != Value::Kind::any_of && operand.kind == Value::Kind::first_lap) {
      schedule_.connections[operand.index].reduced_on_arrival = true;
    }
  }
  schedule_.combinations.end_row();
  return {static_cast<std::uint32_t>(schedule_.combinations.rows() - 1), how};
}

template <class Visit>
void ScheduleBuilder::each_source(Value value, const Visit& visit) const {
  if (value.is_received()) visit(value.index);
  if (!value.is_combination()) return;
  for (const Value operand : schedule_.combinations[value.index]) each_source(operand, visit);
}

std::size_t ScheduleBuilder::count_sources(Value value) const {
  std::size_t count = 0;
  each_source(value, [&](ConnectionId /*source*/) { ++count; });
  return count;
}

ConnectionId ScheduleBuilder::open(const Connection& connection) {
  if (schedule_.connection_count() == most_connections) expect_connections(1);
  schedule_.connections.push_back(connection);
  schedule_.is_bundled = schedule_.is_bundled || connection.copies > 1;
  return schedule_.connection_count() - 1;
}

void ScheduleBuilder::load(ConnectionId id, std::array<Value, 2> payload, std::int32_t window) {
  Connection& connection = schedule_.connections[id];
  connection.payload = payload;
  sources_.clear();
  for (const Value lap : payload)
    each_source(lap, [&](ConnectionId on) { sources_.push_back(on); });
  std::ranges::sort(sources_);
  sources_.erase(std::ranges::unique(sources_).begin(), sources_.end());

  for (const ConnectionId on : sources_) {
    const Connection& source = schedule_.connections[on];
    const auto offset = data_offset(schedule_, connection, source);
    if (!offset) continue;
    add_wait(id, {on, static_cast<std::int32_t>(*offset), Until::arrived});
    const bool in_step =
        source.sequence.chunk_layout == connection.sequence.chunk_layout && *offset <= 0;
    const std::int64_t credit = -*offset - window;
    if (in_step && credit < 0 && window > 0 && schedule_.messages(source) + credit > 0) {
      add_wait(on, {id, static_cast<std::int32_t>(credit), Until::left});
    }
  }
}

void ScheduleBuilder::follow(ConnectionId id, ConnectionId earlier, Until until) {
  const std::int64_t last = schedule_.messages(schedule_.connections[earlier]) - 1;
  add_wait(id, {earlier, static_cast<std::int32_t>(last), until});
}

Schedule ScheduleBuilder::finish() && {
  schedule_.waits = Jagged<Wait>::filed(schedule_.connections.size(), [&](const auto& file) {
    for (const auto& [id, wait] : waits_) file(id, wait);
  });
  waits_.clear();
  for (ConnectionId id = 0; id < schedule_.connection_count(); ++id)
    std::ranges::sort(schedule_.waits[id]);
  schedule_.outputs = Jagged<Value>::filed(schedule_.ranks, [&](const auto& file) {
    for (const auto& [rank, value] : outputs_) file(rank, value);
  });
  return std::move(schedule_);
}

}  // namespace collsim
