#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/schedule/collective.hpp"
#include "sim/schedule/schedule.hpp"
#include "sim/studies/run/run.hpp"

namespace collsim {

/// When something happens, on both of a playback's clocks. Step 0 is the start.
struct PlayedMoment {
  int step = 0;
  Duration time{};

  [[nodiscard]] PlayedMoment or_later(PlayedMoment other) const {
    return {std::max(step, other.step), std::max(time, other.time)};
  }
  friend auto operator<=>(const PlayedMoment&, const PlayedMoment&) = default;
};

/// One element, and whose inputs went into it.
struct PlayedNumber {
  std::array<std::byte, 8> bytes{};  // as many of the first as the type is wide
  std::uint32_t sources = 0;         // a bit for each rank

  friend bool operator==(const PlayedNumber&, const PlayedNumber&) = default;
};

struct CellChange {
  Participant who = 0;
  std::int64_t cell = 0;
  PlayedNumber number;
  Duration time{};
};

struct PlayedMessage {
  struct Item {
    std::int64_t from_cell = 0;
    std::int64_t to_cell = 0;
    PlayedNumber number;
  };

  Participant from = 0;
  Participant to = 0;
  Duration began{};
  Duration left{};  // its last byte, after which it holds no link
  PlayedMoment arrived;
  PlayedMoment used;  // later where it waits for its turn in a reduction
  bool reduced = false;
  std::vector<Item> items;
};

/// A message is one step later than the latest that it waits for.
struct PlayedStep {
  std::vector<PlayedMessage> messages;
  std::vector<CellChange> changes;  // those of one cell in order
};

struct PlayedWait {
  Participant holder = 0;
  bool has_sent = false;  // so that only its message is awaited

  friend bool operator==(PlayedWait, PlayedWait) = default;
};

/// What a participant meets from some time on.
struct PlayedState {
  Duration since{};
  std::optional<PlayedWait> waits_for;
  int sharers = 0;  // messages on the wire at once, the busier way, if there are several
};

/// A participant. Its first cells are the tensor, row by row. Where an operation cannot work in
/// place, the cells that receive come after them.
struct PlayedBuffer {
  std::string name;
  std::int64_t cells = 0;
  std::vector<std::int64_t> result;  // the cells of its output, in order
  Duration joins{};
  std::vector<PlayedState> states;
};

/// How the participants are best drawn.
struct Arrangement {
  enum class Shape : std::uint8_t { ring, star, tree };

  Shape shape = Shape::ring;
  std::vector<Participant> circle;   // of a ring or a star, in order
  std::vector<Participant> middle;   // inside the circle
  std::vector<Participant> parents;  // of a tree, whose root is its own parent
};

/// One iteration of a small collective, number by number.
struct Playback {
  Collective collective;              // with the algorithm that ran
  std::vector<PlayedBuffer> buffers;  // by participant
  Arrangement arrangement;
  std::vector<PlayedStep> steps;  // the first has no messages, and fills in the inputs
  Duration time{};
};

inline constexpr Rank most_played_ranks = 16;
inline constexpr std::int64_t most_played_elements = 256;

/// Throws InvalidConfig, which names the limit, unless the workload is one small collective.
void require_playable(const Workload& workload);

/// The first iteration of the trial that `result` describes. Throws InvalidConfig as above, and for
/// a collective that failed its check. Of one that started anew on another tree, it is the last
/// try.
Playback play_back(const Scenario& scenario, const RunResult& result);

}  // namespace collsim
