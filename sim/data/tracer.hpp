#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/schedule/collective.hpp"
#include "sim/schedule/schedule.hpp"

namespace collsim {

/// A schedule does not do what its collective asks. The message names the rank and the chunk.
struct WrongSchedule : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A value in a recipe. A message that is only passed on shares its slot.
using Slot = std::uint32_t;

/// All that a schedule does to a run of elements that it treats alike.
struct Recipe {
  /// Either a rank's input or a reduction of earlier slots.
  struct Step {
    std::optional<Rank> input;
    Accumulator accumulator = Accumulator::element;
    std::uint64_t flipped = 0;  // bits, after it
    std::uint32_t depth = 0;    // reductions on the longest way from an input
  };

  struct Output {
    Rank rank = 0;
    std::optional<Rank> origin;  // whose input it should be; none for the reduction of all
    Slot slot = 0;
  };

  Range elements;
  std::vector<Step> steps;  // by slot
  Jagged<Slot> operands;    // by slot
  std::vector<Output> outputs;
  std::int64_t work = 0;  // values looked at
};

/// Bits of one of the schedule's elements that flip in some ranks' inputs, or on some connections.
struct ElementFlip {
  std::int64_t element = 0;
  std::uint64_t bits = 0;
  std::set<Rank> inputs;
  std::set<ConnectionId> connections;
};

/// Walks back from the outputs through the messages that made them. On the way it makes sure that
/// each sender holds what it sends, and waits for it.
class Tracer {
 public:
  Tracer(const Schedule& schedule, const Collective& collective,
         std::span<const ElementFlip> flips = {});

  /// The recipe for the first of `elements` and as many more as go the same way.
  /// Throws WrongSchedule.
  Recipe trace(Range elements);

 private:
  /// One message of a connection, or with no connection a rank's output.
  struct User {
    Participant who = 0;
    std::optional<ConnectionId> connection;
    std::int64_t message = 0;
  };

  struct Memo {
    std::uint32_t trace = 0;  // in which it was set
    Slot slot = 0;
  };

  struct PlaceMemo {
    std::uint32_t trace = 0;
    ChunkLayout::Place place;
  };

  void trace_outputs();
  void trace_output(Rank rank, std::optional<Rank> origin);
  std::optional<std::int64_t> message_with_element(Value received);
  bool holds(Value value);
  std::optional<Value> first_held(std::span<const Value> options);
  void await_sources(Value value, const User& user);
  void require_wait(const User& user, ConnectionId source, std::int64_t message) const;
  void resolve_pending();
  Slot slot_of(Value value);
  Slot slot_on_arrival(ConnectionId connection, Slot sent);
  [[nodiscard]] std::uint64_t flipped(std::set<std::uint32_t> ElementFlip::* places,
                                      std::uint32_t place) const;
  Memo& memo(Value value);
  [[nodiscard]] WrongSchedule wrong(Participant who, const std::string& problem) const;

  const Schedule& schedule_;
  const Collective& collective_;
  std::span<const ElementFlip> flips_;
  std::vector<Range> blocks_;
  std::uint32_t trace_ = 0;
  Recipe recipe_;
  Rank owner_ = 0;  // of the block that holds the element
  std::vector<PlaceMemo> places_;
  std::vector<Memo> inputs_;
  std::vector<Memo> laps_;
  std::vector<Memo> combinations_;
  std::vector<Value> pending_;
};

/// "rank 3, chunk [8, 16)", or "switch 0, ..." for a participant past the ranks.
std::string name_chunk(const Collective& collective, Participant who, Range elements);

}  // namespace collsim
