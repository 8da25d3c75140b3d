// A tour holds hundreds of playbacks, so messages and changes are lists without keys, and times are
// counted in the longest tick that keeps them whole.
#include "reports/pages/player_data.hpp"

#include <array>
#include <numeric>
#include <string_view>
#include <utility>

#include "reports/playback_text.hpp"
#include "topologies/invalid_config.hpp"

namespace collsim {
namespace {

Duration longest_tick(const Playback& playback) {
  auto tick = playback.time.count();
  for (const PlayedBuffer& buffer : playback.buffers) {
    tick = std::gcd(tick, buffer.joins.count());
    for (const PlayedState& state : buffer.states) tick = std::gcd(tick, state.since.count());
  }
  for (const PlayedStep& step : playback.steps) {
    for (const PlayedMessage& message : step.messages) {
      tick = std::gcd(tick, std::gcd(message.began.count(), message.arrived.time.count()));
    }
  }
  return Duration{tick == 0 ? 1 : tick};
}

Json played_step_json(const Playback& playback, std::size_t step, Duration tick) {
  const DataType type = playback.collective.type;
  Json::Array messages;
  for (const PlayedMessage& message : playback.steps[step].messages) {
    Json::Array items;
    for (const auto& [from_cell, to_cell, number] : message.items) {
      items.emplace_back(
          Json::Array{from_cell, to_cell, played_number_text(type, number), number.sources});
    }
    messages.emplace_back(Json::Array{message.from, message.to, message.began / tick,
                                      message.arrived.time / tick, message.used.step,
                                      message.used.time / tick, std::move(items)});
  }
  Json::Array changes;
  for (const auto& [who, cell, number, time] : playback.steps[step].changes) {
    changes.emplace_back(
        Json::Array{who, cell, played_number_text(type, number), number.sources, time / tick});
  }
  return Json::Array{step_sentence(playback, step), std::move(messages), std::move(changes)};
}

}  // namespace

Json::Object playback_json(const Playback& playback) {
  constexpr auto shape_names = std::to_array<std::string_view>({"ring", "star", "tree"});
  const auto listed = [](const auto& numbers) {
    return Json::Array(numbers.begin(), numbers.end());
  };
  const Duration tick = longest_tick(playback);
  Json::Array buffers;
  for (const auto& [name, cells, result, joins, states] : playback.buffers) {
    Json::Array packed;
    for (const auto& [since, waits_for, sharers] : states)
      packed.emplace_back(Json::Array{since / tick,
                                      waits_for ? std::int64_t{waits_for->holder} : -1, sharers,
                                      waits_for && waits_for->has_sent});
    buffers.emplace_back(Json::Array{name, cells, listed(result), joins / tick, std::move(packed)});
  }
  Json::Array steps;
  for (std::size_t step = 0; step < playback.steps.size(); ++step) {
    steps.push_back(played_step_json(playback, step, tick));
  }
  const Collective& collective = playback.collective;
  const Arrangement& arrangement = playback.arrangement;
  return Json::Object{{"algorithm", name_of(collective.algorithm)},
                      {"reduces", reduces(collective.op)},
                      {"ranks", collective.rank_count()},
                      {"count", collective.count},
                      {"tensor", listed(collective.shape)},
                      {"tick_ps", tick.count()},
                      {"ticks", playback.time / tick},
                      {"shape", shape_names.at(std::size_t(arrangement.shape))},
                      {"circle", listed(arrangement.circle)},
                      {"middle", listed(arrangement.middle)},
                      {"parents", listed(arrangement.parents)},
                      {"buffers", std::move(buffers)},
                      {"steps", std::move(steps)}};
}

Json player_data(const Scenario& scenario, const RunResult& result) {
  try {
    Json::Object members = playback_json(play_back(scenario, result));
    if (result.healthy && scenario.workload.iterations == 1)
      members.emplace_back("healthy_s", result.healthy->time.count());
    return members;
  } catch (const InvalidConfig& refusal) {
    return refusal.what();
  }
}

}  // namespace collsim
