#include "sim/studies/playback/contents.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <span>
#include <utility>

#include "sim/data/executor.hpp"
#include "sim/data/tensors.hpp"
#include "sim/data/tracer.hpp"

namespace collsim {
namespace {

bool receives_apart(Operation op) {
  return op == Operation::all_to_all || op == Operation::send_recv;
}

/// A number, from the moment at which a participant has it.
struct HeldNumber {
  PlayedNumber number;
  PlayedMoment since;
  PlayedMessage* brought_by = nullptr;
};

/// Follows one of the schedule's elements through every message that carries it.
class ElementReplay {
 public:
  ElementReplay(const Schedule& schedule, std::uint64_t seed, Backend& backend, Playback& playback,
                std::int64_t element)
      : schedule_{schedule},
        collective_{playback.collective},
        seed_{seed},
        backend_{backend},
        playback_{playback},
        element_{element},
        is_mean_{reduces(collective_.op) && collective_.reduction == Reduction::mean} {
    while (!collective_.block(owner_).contains(element)) ++owner_;
  }

  void run(MessagesByConnection& messages) {
    find_carriers(messages);
    for (Rank rank = 0; rank < schedule_.ranks; ++rank) {
      if (has_input(rank)) histories_[{rank, own_cell()}].push_back({input(rank)});
    }
    for (const auto& [lap, message] : carriers_) {
      if (message->from == message->to) continue;
      const PlayedNumber number = evaluate({lap.first, lap.second}, message->to).number;
      message->items.push_back({own_cell(), cell_for(message->to, number), number});
    }
    for (Rank rank = 0; rank < schedule_.ranks; ++rank) deliver(rank);
    for (auto& [place, history] : histories_) file_changes(place.first, place.second, history);
  }

 private:
  using ValueKey = std::pair<std::uint32_t, Value::Kind>;

  void find_carriers(MessagesByConnection& messages) {
    for (ConnectionId id = 0; id < schedule_.connection_count(); ++id) {
      const Connection& connection = schedule_.connections[id];
      const ChunkLayout& chunk_layout = schedule_.chunk_layout(connection);
      for (std::int64_t index = 0; index < std::ssize(messages[id]); ++index) {
        if (!chunk_layout.elements(connection.sequence, index).contains(element_)) continue;
        const bool first =
            chunk_layout.position(connection.sequence, index).step < connection.lap_steps();
        carriers_[{id, first ? Value::Kind::first_lap : Value::Kind::second_lap}] =
            &messages[id][index];
      }
    }
  }

  [[nodiscard]] bool has_input(Rank rank) const {
    if (joins_blocks(collective_.op)) return rank == owner_;
    return reduces(collective_.op) || !has_root(collective_.op) || rank == collective_.root;
  }

  [[nodiscard]] PlayedNumber input(Rank rank) const {
    PlayedNumber number{.sources = 1U << rank};
    write_input(collective_, seed_, rank, element_, number.bytes.data());
    return number;
  }

  [[nodiscard]] std::int64_t own_cell() const { return row_major(collective_, element_); }

  [[nodiscard]] std::int64_t result_index(Rank rank, PlayedNumber number) const {
    return output_index(collective_, rank, std::countr_zero(number.sources), element_);
  }

  [[nodiscard]] std::int64_t cell_for(Participant who, PlayedNumber arriving) const {
    return receives_apart(collective_.op) ? collective_.count + result_index(who, arriving)
                                          : own_cell();
  }

  [[nodiscard]] bool holds(Value value) const {
    if (value.is_received()) return carriers_.contains({value.index, value.kind});
    if (!value.is_combination()) return value.kind == Value::Kind::input && has_input(value.index);
    const auto held = [&](Value operand) { return holds(operand); };
    const auto operands = schedule_.combinations[value.index];
    return value.kind == Value::Kind::any_of ? std::ranges::any_of(operands, held)
                                             : std::ranges::all_of(operands, held);
  }

  HeldNumber first_of(std::span<const Value> options, Participant who) {
    const auto found = std::ranges::find_if(options, [&](Value option) { return holds(option); });
    if (found == options.end()) {
      throw WrongSchedule{name_chunk(collective_, who, {element_, element_ + 1}) +
                          ": it never arrives"};
    }
    return evaluate(*found, who);
  }

  HeldNumber evaluate(Value value, Participant who) {
    const ValueKey key{value.index, value.kind};
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    HeldNumber held;
    if (value.is_received()) {
      const Connection& connection = schedule_.connections[value.index];
      held = first_of({&connection.payload[value.lap()], 1}, connection.from);
      if (held.brought_by) histories_[{connection.from, own_cell()}].push_back(held);
      PlayedMessage* message = carriers_.at(key);
      if (!connection.is_local()) held = {held.number, message->arrived, message};
    } else if (value.kind == Value::Kind::input) {
      held.number = scaled(input(value.index), Scaling::reciprocal);
    } else if (value.kind == Value::Kind::any_of) {
      held = first_of(schedule_.combinations[value.index], who);
    } else {
      held = reduce(value, who);
    }
    return known_[key] = held;
  }

  /// The buffer shows each partial result, once all its operands are there.
  HeldNumber reduce(Value value, Participant who) {
    const KernelJob job{.accumulator = value.kind == Value::Kind::reduced_wide
                                           ? Accumulator::fp32
                                           : collective_.accumulator};
    std::vector<PlayedNumber> operands;
    HeldNumber so_far;
    for (const Value operand : schedule_.combinations[value.index]) {
      const HeldNumber next = evaluate(operand, who);
      operands.push_back(next.number);
      so_far = {compute(operands, job), so_far.since.or_later(next.since)};
      histories_[{who, own_cell()}].push_back(so_far);
      if (!next.brought_by) continue;
      next.brought_by->reduced = true;
      next.brought_by->used = next.brought_by->used.or_later(so_far.since);
    }
    return so_far;
  }

  PlayedNumber scaled(PlayedNumber number, Scaling scaling) {
    if (!is_mean_ || scaling != schedule_.mean_scaling) return number;
    return compute({&number, 1}, {.scaling = scaling});
  }

  PlayedNumber compute(std::span<const PlayedNumber> operands, KernelJob job) {
    PlayedNumber result;
    const std::size_t stride = result.bytes.size();
    backend_.reserve(stride * (operands.size() + 1));
    std::vector<std::size_t> places;
    for (const PlayedNumber& operand : operands) {
      places.push_back(stride * (places.size() + 1));
      backend_.write(places.back(), operand.bytes);
      result.sources |= operand.sources;
    }
    job.operand_count = static_cast<std::uint32_t>(operands.size());
    job.elements = 1;
    backend_.run(
        {collective_.type, operator_of(collective_.reduction), schedule_.ranks, {&job, 1}, places});
    backend_.read(job.result, std::span{result.bytes}.first(width_of(collective_.type)));
    return result;
  }

  void deliver(Rank rank) {
    if (output_length(collective_, rank) == 0) return;
    if (splits_input(collective_.op) && rank != owner_) return;
    const std::span<const Value> outputs = schedule_.outputs[rank];
    if (collective_.op != Operation::all_to_all) return keep(rank, first_of(outputs, rank));
    for (const Value from_one : outputs) keep(rank, evaluate(from_one, rank));
  }

  void keep(Rank rank, HeldNumber result) {
    result.number = scaled(result.number, Scaling::divide);
    const std::int64_t cell = cell_for(rank, result.number);
    playback_.buffers[rank].result[result_index(rank, result.number)] = cell;
    histories_[{rank, cell}].push_back(result);
  }

  /// A cell moves on only to a number that holds more, or to the whole, divided for a mean.
  void file_changes(Participant who, std::int64_t cell, std::vector<HeldNumber>& history) {
    const auto weight = [](const HeldNumber& held) { return std::popcount(held.number.sources); };
    std::ranges::stable_sort(
        history, {}, [&](const HeldNumber& held) { return std::pair{held.since, weight(held)}; });
    std::vector<HeldNumber> shown;
    for (HeldNumber next : history) {
      if (!shown.empty()) {
        const bool whole = std::cmp_equal(weight(next), schedule_.ranks);
        if (next.number == shown.back().number) continue;
        if (weight(next) <= weight(shown.back()) && !whole) continue;
        next.since = next.since.or_later(shown.back().since);
        if (next.since == shown.back().since) shown.pop_back();
      }
      shown.push_back(next);
    }
    for (const HeldNumber& held : shown) {
      playback_.steps[held.since.step].changes.push_back({who, cell, held.number, held.since.time});
    }
  }

  const Schedule& schedule_;
  const Collective& collective_;
  std::uint64_t seed_;
  Backend& backend_;
  Playback& playback_;
  std::int64_t element_;
  bool is_mean_;
  Rank owner_ = 0;  // of the block that holds the element
  std::map<ValueKey, PlayedMessage*> carriers_;
  std::map<ValueKey, HeldNumber> known_;
  std::map<std::pair<Participant, std::int64_t>, std::vector<HeldNumber>> histories_;
};

}  // namespace

void fill_in_contents(const Schedule& schedule, std::uint64_t seed, MessagesByConnection messages,
                      Playback& playback) {
  const Collective& collective = playback.collective;
  for (Participant who = 0; who < playback.buffers.size(); ++who) {
    PlayedBuffer& buffer = playback.buffers[who];
    buffer.result.resize(who < schedule.ranks ? output_length(collective, who) : 0);
    buffer.cells =
        collective.count + (receives_apart(collective.op) ? std::ssize(buffer.result) : 0);
  }
  int last_step = 0;
  for (const auto& connection : messages)
    last_step = std::max(last_step, connection.back().arrived.step);
  playback.steps.resize(last_step + 1);

  const auto backend = make_backend(BackendChoice::cpu);  // all give the same bits
  for (std::int64_t element = 0; element < collective.count; ++element) {
    ElementReplay{schedule, seed, *backend, playback, element}.run(messages);
  }
  for (auto& connection : messages) {
    for (PlayedMessage& message : connection) {
      if (message.items.empty()) continue;
      playback.steps[message.arrived.step].messages.push_back(std::move(message));
    }
  }
}

}  // namespace collsim
