#include "sim/libraries/msccl/algorithm.hpp"

#include <fmt/format.h>

#include "sim/libraries/msccl/order.hpp"
#include "topologies/hash.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

/// What belongs in one chunk of an output.
struct WantedChunk {
  std::uint32_t chunk = 0;
  std::optional<Rank> origin;  // none for the sum of all
};

WantedChunk wanted_at(const MscclProgram& program, Rank rank, std::uint32_t at) {
  const std::uint32_t block = program.chunks / program.ranks;
  switch (program.op) {
    case Operation::all_gather: return {at, at / block};
    case Operation::reduce_scatter: return {rank * block + at};
    case Operation::all_to_all: return {rank * block + at % block, at / block};
    default: return {at};
  }
}

/// How often each rank's input is in a content.
std::vector<std::uint32_t> inputs_in(const MscclAlgorithm& algorithm, MscclContentId whole) {
  std::vector<std::uint32_t> counts(algorithm.program.ranks);
  std::vector<std::uint32_t> uses(whole + 1);
  uses.back() = 1;
  for (MscclContentId id = whole; id > 0; --id) {
    const MscclContent& content = algorithm.contents[id];
    if (uses[id] == 0) continue;
    (content.kind == MscclContent::Kind::input ? counts : uses)[content.first] += uses[id];
    if (content.kind == MscclContent::Kind::sum) uses[content.second] += uses[id];
  }
  return counts;
}

std::string difference_from(WantedChunk wanted, MscclContentId id, const MscclAlgorithm& algorithm,
                            const MscclOrder& order) {
  const MscclContent& content = algorithm.contents[id];
  if (content.kind == MscclContent::Kind::unwritten) return "no input ever reaches it";
  if (content.kind == MscclContent::Kind::spoilt) {
    return order.describe(content.first) + " adds chunks that do not belong together";
  }
  const std::vector<std::uint32_t> counts = inputs_in(algorithm, id);
  for (Rank rank = 0; rank < counts.size(); ++rank) {
    if (wanted.origin.value_or(rank) != rank && counts[rank] > 0) {
      return fmt::format("it holds the input of rank {}, and should not", rank);
    }
    if (counts[rank] > 1) {
      return fmt::format("the input of rank {} is counted {} times", rank, counts[rank]);
    }
    if (!wanted.origin && counts[rank] == 0) {
      return fmt::format("the input of rank {} is missing", rank);
    }
  }
  const std::uint32_t inputs = algorithm.program.chunks_in(MscclBuffer::input, 0);
  return fmt::format("it is made from chunk {} of the input, and should be from chunk {}",
                     content.chunk % inputs, wanted.chunk % inputs);
}

/// "rank 1, chunk 3 of the output: the input of rank 2 is missing", or empty if all are right.
/// Unlike the data check it sees every chunk, however small or large the collective.
std::string first_wrong_output(const MscclAlgorithm& algorithm, const MscclOrder& order) {
  const MscclProgram& program = algorithm.program;
  std::uint64_t everyone = 0;
  for (Rank rank = 0; rank < program.ranks; ++rank) everyone += hash_of(rank);

  for (Rank rank = 0; rank < program.ranks; ++rank) {
    for (std::uint32_t at = 0; at < algorithm.outputs[rank].size(); ++at) {
      const MscclContentId id = algorithm.outputs[rank][at];
      const MscclContent& content = algorithm.contents[id];
      const WantedChunk wanted = wanted_at(program, rank, at);
      if (content.terms > 0 && content.chunk == wanted.chunk &&
          content.fingerprint == (wanted.origin ? hash_of(*wanted.origin) : everyone)) {
        continue;
      }
      return fmt::format("rank {}, chunk {} of the output: {}", rank, at,
                         difference_from(wanted, id, algorithm, order));
    }
  }
  return {};
}

/// Each becomes a wait in the schedule.
constexpr std::int64_t most_operands_sent = 50'000'000;

class ChunkFollower {
 public:
  ChunkFollower(MscclAlgorithm& algorithm, MscclOrder& order)
      : algorithm_{algorithm},
        program_{algorithm.program},
        order_{order},
        cells_(program_.ranks),
        first_sent_(program_.steps.size()) {
    algorithm_.contents.emplace_back();
    for (Rank rank = 0; rank < program_.ranks; ++rank) lay_out(rank);
  }

  [[nodiscard]] const std::string& first_race() const { return race_; }
  [[nodiscard]] std::optional<MscclStepId> first_to_send_junk() const { return sends_junk_; }

  void run() {
    for (const MscclStepId id : order_.sequence()) take(id);
    for (Rank rank = 0; rank < program_.ranks; ++rank) {
      auto& output = algorithm_.outputs.emplace_back();
      for (std::uint32_t at = 0; at < program_.chunks_in(MscclBuffer::output, rank); ++at) {
        output.push_back(cell(rank, {MscclBuffer::output, at}).content);
      }
    }
  }

 private:
  using Kind = MscclContent::Kind;

  struct Cell {
    MscclContentId content = 0;
    std::optional<MscclStepId> writer;
    std::vector<MscclStepId> readers;  // since it was written
  };

  void lay_out(Rank rank) {
    cells_[rank].resize(2 * std::size_t{program_.chunks} + program_.scratch_chunks[rank]);
    const std::uint32_t inputs = program_.chunks_in(MscclBuffer::input, rank);
    const std::uint32_t first = joins_blocks(program_.op) ? rank * inputs : 0;
    for (std::uint32_t at = 0; at < inputs; ++at) {
      cell(rank, {MscclBuffer::input, at}).content = add({.kind = Kind::input,
                                                          .chunk = first + at,
                                                          .first = rank,
                                                          .terms = 1,
                                                          .fingerprint = hash_of(rank)});
    }
  }

  /// In place, input and output are one buffer, and the smaller is the rank's block of the larger.
  Cell& cell(Rank rank, MscclPlace place) {
    std::size_t start = std::size_t{program_.chunks} * static_cast<std::size_t>(place.buffer);
    if (program_.in_place && place.buffer != MscclBuffer::scratch) {
      const std::size_t length = program_.chunks_in(place.buffer, rank);
      start = length < program_.chunks ? rank * length : 0;
    }
    return cells_[rank][start + place.chunk];
  }

  MscclContentId add(const MscclContent& content) {
    algorithm_.contents.push_back(content);
    return static_cast<MscclContentId>(algorithm_.contents.size() - 1);
  }

  void take(MscclStepId id) {
    const MscclStep& step = program_.steps[id];
    const MscclAction& action = *step.action;
    first_sent_[id] = static_cast<std::uint32_t>(algorithm_.messages.size());
    const std::uint32_t first_received = action.receives ? first_sent_[*order_.sender(id)] : 0;
    algorithm_.turns.push_back({id, first_received, first_sent_[id]});

    for (std::uint32_t at = 0; at < step.chunks; ++at) {
      const MscclPlace source{step.source.buffer, step.source.chunk + at};
      const MscclPlace target{step.target.buffer, step.target.chunk + at};
      std::optional<MscclContentId> held;
      const auto include = [&](MscclContentId more) { held = held ? sum(id, *held, more) : more; };
      if (action.receives) include(receive(first_received + at));
      if (action.reads_source) include(read(id, source));
      if (action.reads_target) include(read(id, target));
      if (action.stores) store(id, target, *held);
      if (action.sends) send(id, *held);
    }
  }

  void send(MscclStepId id, MscclContentId content) {
    algorithm_.messages.push_back(content);
    if (algorithm_.contents[content].terms == 0 && !sends_junk_) sends_junk_ = id;
    operands_sent_ += algorithm_.contents[content].operands;
    if (operands_sent_ <= most_operands_sent) return;
    throw InvalidConfig{
        "collective.algorithm",
        fmt::format("the sums that are sent have over {} operands in all, which is the limit",
                    most_operands_sent),
        "use fewer GPUs or chunks"};
  }

  MscclContentId receive(std::uint32_t message) {
    const MscclContentId sent = algorithm_.messages[message];
    MscclContent content = algorithm_.contents[sent];
    if (content.terms == 0) return sent;
    content.kind = Kind::received;
    content.first = sent;
    content.second = message;
    content.operands = 1;
    return add(content);
  }

  MscclContentId sum(MscclStepId id, MscclContentId first, MscclContentId second) {
    const MscclContent a = algorithm_.contents[first];
    const MscclContent b = algorithm_.contents[second];
    if (a.kind == Kind::spoilt) return first;
    if (b.kind == Kind::spoilt) return second;
    // The bound keeps sums of sums from growing without end, and leaves room to say what is twice.
    if (a.terms == 0 || b.terms == 0 || a.chunk != b.chunk ||
        a.terms + b.terms > 2 * program_.ranks) {
      return add({.kind = Kind::spoilt, .first = id});
    }
    return add({Kind::sum, a.chunk, first, second, a.terms + b.terms, a.operands + b.operands,
                a.fingerprint + b.fingerprint});
  }

  MscclContentId read(MscclStepId id, MscclPlace place) {
    Cell& own = cell(program_.block_of(id).rank, place);
    if (own.writer) require_order(*own.writer, "writes", id, "reads", place);
    own.readers.push_back(id);
    return own.content;
  }

  void store(MscclStepId id, MscclPlace place, MscclContentId content) {
    Cell& own = cell(program_.block_of(id).rank, place);
    if (own.writer) require_order(*own.writer, "writes", id, "writes", place);
    for (const MscclStepId reader : own.readers)
      require_order(reader, "reads", id, "writes", place);
    own = {content, id};
  }

  void require_order(MscclStepId one, std::string_view does, MscclStepId other,
                     std::string_view other_does, MscclPlace place) {
    if (!race_.empty() || order_.leads_to(one, other)) return;
    race_ = fmt::format(
        "rank {}, chunk {} of buffer {}: a race: {} {} it and {} {} it, in either order",
        program_.block_of(one).rank, place.chunk,
        msccl_buffer_names.at(static_cast<std::size_t>(place.buffer)), order_.describe(one), does,
        order_.describe(other), other_does);
  }

  MscclAlgorithm& algorithm_;
  const MscclProgram& program_;
  MscclOrder& order_;
  std::vector<std::vector<Cell>> cells_;   // by rank
  std::vector<std::uint32_t> first_sent_;  // by step
  std::string race_;
  std::optional<MscclStepId> sends_junk_;
  std::int64_t operands_sent_ = 0;
};

}  // namespace

MscclAlgorithm follow_chunks(MscclProgram program) {
  MscclAlgorithm algorithm{.program = std::move(program)};
  MscclOrder order{algorithm.program};
  algorithm.stall = order.stall();
  if (!algorithm.stall.empty()) return algorithm;

  ChunkFollower follower{algorithm, order};
  follower.run();
  const std::string& race = follower.first_race();
  algorithm.flaw = first_wrong_output(algorithm, order);
  if (!race.empty()) algorithm.flaw += (algorithm.flaw.empty() ? "" : "; and ") + race;
  if (algorithm.flaw.empty()) algorithm.flaw = algorithm.program.beyond_runtime;
  if (const auto send = order.first_unreceived(); send && algorithm.flaw.empty()) {
    algorithm.flaw = order.describe(*send) + ": its message is never received";
  }
  if (const auto send = follower.first_to_send_junk(); send && algorithm.flaw.empty()) {
    algorithm.flaw =
        order.describe(*send) + ": it sends a chunk that holds no input, nor a sum of like ones";
  }
  return algorithm;
}

}  // namespace collsim
