#include "sim/data/tracer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <ranges>
#include <utility>

namespace collsim {
namespace {

/// Marks a lap whose sources are being resolved.
constexpr Slot under_way = ~0U;

}  // namespace

std::string name_chunk(const Collective& collective, Participant who, Range elements) {
  const bool is_rank = who < collective.rank_count();
  return fmt::format("{} {}, chunk [{}, {})", is_rank ? "rank" : "switch",
                     is_rank ? who : who - collective.rank_count(), elements.begin, elements.end);
}

Tracer::Tracer(const Schedule& schedule, const Collective& collective,
               std::span<const ElementFlip> flips)
    : schedule_{schedule},
      collective_{collective},
      flips_{flips},
      blocks_{collective.elements().shares(collective.rank_count())},
      places_(schedule.chunk_layouts.size()),
      inputs_(schedule.ranks),
      laps_(2 * schedule.connections.size()),
      combinations_(schedule.combinations.rows()) {}

Recipe Tracer::trace(Range elements) {
  ++trace_;
  // An element that flips goes a way of its own.
  for (const ElementFlip& flip : flips_) {
    if (flip.element >= elements.begin)
      elements.end = std::min(elements.end, std::max(flip.element, elements.begin + 1));
  }
  recipe_ = {.elements = elements};
  pending_.clear();
  if (joins_blocks(collective_.op) || splits_input(collective_.op)) {
    owner_ = std::ranges::upper_bound(blocks_, elements.begin, {}, &Range::end) - blocks_.begin();
    recipe_.elements.end = std::min(elements.end, blocks_[owner_].end);
  }
  trace_outputs();
  return std::move(recipe_);
}

// This is the definition of the nine operations.
void Tracer::trace_outputs() {
  const Rank ranks = collective_.rank_count();
  const Rank root = collective_.root;
  const auto for_all = [&](const auto& trace_one) {
    for (Rank rank = 0; rank < ranks; ++rank) trace_one(rank);
  };
  switch (collective_.op) {
    using enum Operation;
    case all_reduce: return for_all([&](Rank rank) { trace_output(rank, std::nullopt); });
    case reduce_scatter: return trace_output(owner_, std::nullopt);
    case reduce: return trace_output(root, std::nullopt);
    case all_gather: return for_all([&](Rank rank) { trace_output(rank, owner_); });
    case gather: return trace_output(root, owner_);
    case broadcast: return for_all([&](Rank rank) { trace_output(rank, root); });
    case scatter: return trace_output(owner_, root);
    case all_to_all: return for_all([&](Rank origin) { trace_output(owner_, origin); });
    case send_recv:
      return for_all([&](Rank origin) { trace_output((origin + 1) % ranks, origin); });
  }
}

void Tracer::trace_output(Rank rank, std::optional<Rank> origin) {
  std::span<const Value> options = schedule_.outputs[rank];
  if (schedule_.outputs_by_origin) options = options.subspan(origin.value(), 1);
  const std::optional<Value> value = first_held(options);
  if (!value) throw wrong(rank, "it never arrives");
  await_sources(*value, {.who = rank});
  resolve_pending();
  recipe_.outputs.push_back({rank, origin, slot_of(*value)});
}

std::optional<std::int64_t> Tracer::message_with_element(Value received) {
  const Connection& connection = schedule_.connections[received.index];
  const ChunkLayout& chunk_layout = schedule_.chunk_layout(connection);
  auto& [trace, place] = places_[connection.sequence.chunk_layout];
  if (std::exchange(trace, trace_) != trace_) {
    place = chunk_layout.place_of(recipe_.elements.begin);
    recipe_.elements.end = std::min(recipe_.elements.end, place.end);
  }
  if (!place.part) return std::nullopt;

  const std::uint32_t lap_start = received.lap() * connection.lap_steps();
  const std::uint32_t into_lap =
      (connection.sequence.first + 2 * chunk_layout.parts() - lap_start - *place.part) %
      chunk_layout.parts();
  if (into_lap >= connection.lap_steps() || lap_start + into_lap >= connection.sequence.steps) {
    return std::nullopt;
  }
  return chunk_layout.message_at(connection.sequence, lap_start + into_lap, place.slice);
}

bool Tracer::holds(Value value) {
  ++recipe_.work;
  if (value.is_received()) return message_with_element(value).has_value();
  if (!value.is_combination()) {
    return value.kind == Value::Kind::input &&
           (!joins_blocks(collective_.op) || value.index == owner_);
  }
  if (memo(value).trace == trace_) return true;
  const auto operands = schedule_.combinations[value.index];
  if (value.kind == Value::Kind::any_of) return first_held(operands).has_value();
  // The last operand is the newest, and the likeliest to be missing.
  return std::ranges::all_of(operands | std::views::reverse,
                             [&](Value part) { return holds(part); });
}

std::optional<Value> Tracer::first_held(std::span<const Value> options) {
  const auto found = std::ranges::find_if(options, [&](Value option) { return holds(option); });
  return found == options.end() ? std::nullopt : std::optional{*found};
}

void Tracer::await_sources(Value value, const User& user) {
  if (value.kind == Value::Kind::input) {
    if (value.index == user.who) return;
    throw wrong(user.who, fmt::format("it uses the input of rank {}", value.index));
  }
  if (value.is_received()) {
    const Participant receiver = schedule_.connections[value.index].to;
    if (receiver != user.who) {
      throw wrong(user.who, fmt::format("its message went to participant {} instead", receiver));
    }
    if (user.connection) require_wait(user, value.index, *message_with_element(value));
    if (memo(value).trace != trace_) {
      pending_.push_back(value);
    } else if (memo(value).slot == under_way) {
      throw wrong(user.who, "it is made from itself");
    }
    return;
  }
  const auto operands = schedule_.combinations[value.index];
  if (value.kind == Value::Kind::any_of) return await_sources(*first_held(operands), user);
  for (const Value operand : operands) await_sources(operand, user);
}

// Connections deliver in order, so a wait for a later message will do, also by an earlier one.
void Tracer::require_wait(const User& user, ConnectionId source, std::int64_t message) const {
  const std::int64_t messages = schedule_.messages(schedule_.connections[source]);
  const auto covers = [&](const Wait& wait) {
    return wait.until == Until::arrived && wait.offset < messages &&
           user.message + wait.offset >= message;
  };
  const auto waits =
      std::ranges::equal_range(schedule_.waits[*user.connection], source, {}, &Wait::on);
  if (std::ranges::none_of(waits, covers))
    throw wrong(user.who, "it is sent before it has arrived");
}

// With a stack of our own, as a ring is as deep as it is long.
void Tracer::resolve_pending() {
  while (!pending_.empty()) {
    const Value received = pending_.back();
    const Connection& connection = schedule_.connections[received.index];
    const Value payload = connection.payload[received.lap()];
    Memo& state = memo(received);
    if (std::exchange(state.trace, trace_) != trace_) {
      state.slot = under_way;
      if (!holds(payload)) throw wrong(connection.from, "it is sent on, but never arrives");
      await_sources(payload, {connection.from, received.index, *message_with_element(received)});
    } else {
      if (state.slot == under_way) state.slot = slot_on_arrival(received.index, slot_of(payload));
      pending_.pop_back();
    }
  }
}

std::uint64_t Tracer::flipped(std::set<std::uint32_t> ElementFlip::* places,
                              std::uint32_t place) const {
  std::uint64_t bits = 0;
  for (const ElementFlip& flip : flips_) {
    if (flip.element == recipe_.elements.begin && (flip.*places).contains(place)) bits ^= flip.bits;
  }
  return bits;
}

Slot Tracer::slot_on_arrival(ConnectionId connection, Slot sent) {
  const std::uint64_t bits = flipped(&ElementFlip::connections, connection);
  if (bits == 0) return sent;
  recipe_.steps.push_back({.flipped = bits, .depth = recipe_.steps[sent].depth + 1});
  recipe_.operands.add_row({&sent, 1});
  return static_cast<Slot>(recipe_.steps.size() - 1);
}

Slot Tracer::slot_of(Value value) {
  if (memo(value).trace == trace_) return memo(value).slot;
  Recipe::Step step;
  boost::container::small_vector<Slot, 8> operands;
  if (value.kind == Value::Kind::any_of) {
    const Slot chosen = slot_of(*first_held(schedule_.combinations[value.index]));
    memo(value) = {trace_, chosen};
    return chosen;
  }
  if (value.kind == Value::Kind::input) {
    step.input = value.index;
    step.flipped = flipped(&ElementFlip::inputs, value.index);
  } else {
    if (value.kind == Value::Kind::reduced_wide) step.accumulator = Accumulator::fp32;
    for (const Value operand : schedule_.combinations[value.index]) {
      operands.push_back(slot_of(operand));
      step.depth = std::max(step.depth, recipe_.steps[operands.back()].depth + 1);
    }
  }
  memo(value) = {trace_, static_cast<Slot>(recipe_.steps.size())};
  recipe_.steps.push_back(step);
  recipe_.operands.add_row({operands.data(), operands.size()});
  return memo(value).slot;
}

Tracer::Memo& Tracer::memo(Value value) {
  if (value.is_received()) return laps_[2 * std::size_t{value.index} + value.lap()];
  return value.is_combination() ? combinations_[value.index] : inputs_[value.index];
}

WrongSchedule Tracer::wrong(Participant who, const std::string& problem) const {
  return WrongSchedule{
      fmt::format("{}: {}", name_chunk(collective_, who, recipe_.elements), problem)};
}

}  // namespace collsim
