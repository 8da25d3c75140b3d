#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "sim/libraries/ideal/ideal.hpp"
#include "sim/studies/playback/playback.hpp"
#include "tests/dice.hpp"
#include "tests/sim/support.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

Playback played(const std::string& text) {
  const Scenario scenario = scenario_of(text);
  return play_back(scenario, run_scenario(scenario));
}

/// Each result at the end, on the clock of steps. Also holds a cell's changes to the order of time.
std::vector<std::vector<std::byte>> final_results(const Playback& playback) {
  std::vector<std::vector<CellChange>> cells;
  cells.reserve(playback.buffers.size());
  for (const PlayedBuffer& buffer : playback.buffers) cells.emplace_back(buffer.cells);
  for (const PlayedStep& step : playback.steps) {
    for (const CellChange& change : step.changes) {
      CellChange& cell = cells.at(change.who).at(change.cell);
      EXPECT_LE(cell.time, change.time);
      EXPECT_LE(change.time, playback.time);
      cell = change;
    }
  }
  const Collective& collective = playback.collective;
  std::vector<std::vector<std::byte>> results(collective.rank_count());
  for (Rank rank = 0; rank < results.size(); ++rank) {
    for (const std::int64_t cell : playback.buffers[rank].result) {
      const auto& [bytes, sources] = cells[rank][cell].number;
      EXPECT_EQ(std::popcount(sources), reduces(collective.op) ? std::ssize(results) : 1);
      results[rank].insert(results[rank].end(), bytes.begin(),
                           bytes.begin() + width_of(collective.type));
    }
  }
  return results;
}

std::string drawn_playable(Dice& dice, Operation op, Algorithm algorithm, bool nccl) {
  const int nodes = dice.between(1, 3);
  const int gpus = dice.between(1, 4);
  const int ranks = nodes * gpus;
  const auto type = static_cast<DataType>(dice.between(0, data_type_names.size() - 1));
  std::string keys = fmt::format("op: {}, algorithm: {}, dtype: {}, iterations: {}, ", name_of(op),
                                 name_of(algorithm), name_of(type), dice.between(1, 2));
  keys += dice.one_in(3) ? fmt::format("shape: [2, {}], dim: 1", joins_blocks(op) ? 2 : ranks)
                         : fmt::format("size: {}", dice.between(0, 3 * ranks) * width_of(type));
  if (has_root(op)) keys += fmt::format(", root: {}", dice.between(0, ranks - 1));
  if (reduces(op)) keys += fmt::format(", reduction: {}", dice.one_of(reduction_names));
  if (!nccl && dice.one_in(3)) keys += fmt::format(", chunk_size: {}", 2 * width_of(type));
  return pod(fmt::format("{{gpu: h100, gpus: {}}}", gpus), nodes, "sharp: true, jitter: 50 ns") +
         fmt::format("library: {}\ntrials: {}\n", nccl ? "nccl" : "ideal", dice.between(1, 3)) +
         (dice.one_in(2) ? "faults: [{rank: 0, delay: 3 us}]\n" : "") + collective_line(keys);
}

/// How many of the drawn scenarios the library could run.
int compare_with_executor(Operation op, Algorithm algorithm, bool nccl) {
  constexpr int wanted = 6;
  int compared = 0;
  for (int round = 0; round < 60 && compared < wanted && !testing::Test::HasFailure(); ++round) {
    Dice dice{hash_of(op, algorithm, round)};
    const std::string text = drawn_playable(dice, op, algorithm, nccl);
    SCOPED_TRACE(text);
    const Scenario scenario = scenario_of(text);
    RunResult result;
    try {
      result = run_scenario(scenario, {.check = {.keep_outputs = true}});
    } catch (const InvalidConfig&) {
      continue;
    }
    const Playback playback = play_back(scenario, result);
    EXPECT_EQ(final_results(playback), result.check.outputs);
    for (std::size_t step = 1; step < playback.steps.size(); ++step) {
      EXPECT_FALSE(playback.steps[step].messages.empty()) << "step " << step;
    }
    ++compared;
  }
  return compared;
}

TEST(Playback, EndsWithTheExecutorsBitsUnderTheIdealLibrary) {
  for (std::size_t index = 0; index < operation_names.size(); ++index) {
    const auto op = static_cast<Operation>(index);
    for (const Algorithm algorithm : ideal_algorithms(op)) {
      EXPECT_GT(compare_with_executor(op, algorithm, false), 0) << name_of(algorithm);
    }
  }
}

TEST(Playback, EndsWithTheExecutorsBitsUnderNccl) {
  using enum Algorithm;
  const auto expect_all = [](Operation op, const std::vector<Algorithm>& algorithms) {
    for (const Algorithm algorithm : algorithms) {
      EXPECT_GT(compare_with_executor(op, algorithm, true), 0)
          << name_of(op) << " by " << name_of(algorithm);
    }
  };
  expect_all(Operation::all_reduce, {ring, tree, nvls, nvls_tree, sharp});
  expect_all(Operation::reduce_scatter, {ring, nvls, sharp});
  expect_all(Operation::all_gather, {ring, nvls, sharp});
  for (std::size_t index = 0; index < operation_names.size(); ++index) {
    expect_all(static_cast<Operation>(index), {automatic});
  }
}

Playback all_reduce_played(int gpus, const std::string& algorithm, const std::string& more = "") {
  return played(
      on_one_switch(gpus) + more +
      collective_line(fmt::format("op: all_reduce, algorithm: {}, size: {}", algorithm, 4 * gpus)));
}

TEST(Playback, TakesTheTextbooksStepsInTheTextbooksShape) {
  using enum Arrangement::Shape;
  const auto expect = [](const std::string& algorithm, int steps, Arrangement::Shape shape) {
    const Playback playback = all_reduce_played(7, algorithm);
    EXPECT_THAT(playback.steps, SizeIs(1 + steps)) << algorithm;
    EXPECT_EQ(playback.arrangement.shape, shape) << algorithm;
  };
  expect("ring", 2 * (7 - 1), ring);
  expect("tree", 2 * 2, tree);
  expect("naive", 2, star);
  expect("sharp", 2, star);
  EXPECT_THAT(all_reduce_played(7, "tree").arrangement.parents, ElementsAre(0, 0, 0, 1, 1, 2, 2));
}

TEST(Playback, AMessageWaitsItsTurnBehindAStraggler) {
  // The root adds GPU 1's buffer, then GPU 2's. 12 bytes take 1.2 ns.
  const Playback playback = all_reduce_played(3, "naive", "faults: [{rank: 1, delay: 1 us}]\n");
  const auto& up = playback.steps[1].messages;
  const auto early = std::ranges::find(up, 2, &PlayedMessage::from);
  const auto late = std::ranges::find(up, 1, &PlayedMessage::from);
  EXPECT_EQ(early->arrived.time, Duration{1'200});
  EXPECT_EQ(late->began, Duration{1'000'000});
  EXPECT_EQ(early->used.time, Duration{1'001'200});
}

TEST(Playback, ShowsTheTrialThatTheResultDescribes) {
  const Scenario scenario =
      scenario_of(on_one_switch(2, "jitter: 1 us") + "trials: 9\n" +
                  collective_line("op: broadcast, algorithm: naive, size: 8"));
  for (const auto only : std::array<std::optional<std::int64_t>, 3>{std::nullopt, 3, 4}) {
    const RunResult result = run_scenario(scenario, {.only_trial = only});
    EXPECT_EQ(play_back(scenario, result).steps.at(1).messages.at(0).arrived.time,
              result.timings[0][1].end);
  }
}

PlayedState state_at(const PlayedBuffer& buffer, Duration time) {
  const auto after = std::ranges::upper_bound(buffer.states, time, {}, &PlayedState::since);
  return after == buffer.states.begin() ? PlayedState{} : after[-1];
}

void expect_state_to_match(const Playback& playback, const std::vector<PlayedMessage>& messages,
                           Participant who, Duration now) {
  int out = 0;
  int in = 0;
  bool expects = false;
  for (const PlayedMessage& one : messages) {
    const bool is_on_the_wire = one.began <= now && now < one.left;
    out += is_on_the_wire && one.from == who ? 1 : 0;
    in += is_on_the_wire && one.to == who ? 1 : 0;
    expects = expects || (one.to == who && one.arrived.time > now);
  }
  const PlayedState state = state_at(playback.buffers[who], now);
  EXPECT_EQ(std::max(state.sharers, 1), std::max({out, in, 1}));
  // Two that wait for each other, with nothing on its way, would be a deadlock.
  if (const auto wait = state.waits_for; wait && !wait->has_sent) {
    const auto back = state_at(playback.buffers[wait->holder], now).waits_for;
    EXPECT_FALSE(back && back->holder == who && !back->has_sent);
  }
  const bool is_idle = out + in == 0 && playback.buffers[who].joins <= now;
  if (!is_idle || expects) {
    EXPECT_EQ(state.waits_for.has_value(), is_idle);
  }
}

/// At each moment in which a message starts, leaves or arrives.
void expect_states_to_match_messages(const Playback& playback) {
  std::vector<PlayedMessage> messages;
  for (const PlayedStep& step : playback.steps)
    messages.insert(messages.end(), step.messages.begin(), step.messages.end());
  for (const PlayedMessage& moment : messages) {
    for (const Duration now : {moment.began, moment.left, moment.arrived.time}) {
      for (Participant who = 0; who < playback.buffers.size(); ++who) {
        expect_state_to_match(playback, messages, who, now);
      }
    }
  }
  for (const PlayedBuffer& buffer : playback.buffers)
    EXPECT_FALSE(state_at(buffer, playback.time).waits_for);
}

TEST(Playback, WaitsAndSharingAreThoseOfTheEnginesMessages) {
  for (std::size_t index = 0; index < operation_names.size(); ++index) {
    const auto op = static_cast<Operation>(index);
    for (const Algorithm algorithm : ideal_algorithms(op)) {
      for (int setup = 0; setup < 7 * 4; ++setup) {
        const int gpus = 2 + setup / 4;
        const std::string text = fmt::format(
            "cluster: {{nodes: {}, network: {{type: single_switch, sharp: true, bandwidth: 4 MB/s, "
            "latency: {} us}}}}\n"
            "collective: {{op: {}, algorithm: {}, size: {}}}\nfaults: [{{rank: 1, delay: {} us}}]",
            gpus, setup % 2 == 0 ? 0.5 : 10, name_of(op), name_of(algorithm), 4 * gpus,
            setup / 2 % 2 * 10);
        SCOPED_TRACE(text);
        expect_states_to_match_messages(played(text));
      }
    }
  }
}

TEST(Playback, AWaitIsTracedToTheLateRank) {
  using namespace std::chrono_literals;
  const Playback playback =
      played(R"(cluster: {nodes: 4, network: {type: single_switch, bandwidth: 4 MB/s}}
collective: {op: all_reduce, algorithm: ring, size: 16}
faults: [{rank: 1, delay: 10 us}])");
  for (const Rank rank : {0, 2, 3})
    EXPECT_EQ(state_at(playback.buffers[rank], 9us).waits_for, PlayedWait{1}) << rank;
}

}  // namespace
}  // namespace collsim
