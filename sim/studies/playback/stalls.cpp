#include "sim/studies/playback/stalls.hpp"

#include <set>

namespace collsim {
namespace {

/// What holds from `now` until the next thing happens.
class Moment {
 public:
  Moment(const Playback& playback, std::span<const PlayedMessage* const> messages, Duration now)
      : playback_{playback}, messages_{messages}, now_{now} {}

  [[nodiscard]] int sharers(Participant who) const {
    const auto on_the_wire = [&](Participant PlayedMessage::* end) {
      return std::ranges::count_if(messages_, [&](const PlayedMessage* one) {
        return one->*end == who && one->began <= now_ && now_ < one->left;
      });
    };
    return static_cast<int>(
        std::max(on_the_wire(&PlayedMessage::from), on_the_wire(&PlayedMessage::to)));
  }

  /// Follows the chain of waits to its end: one that is late, or at work, or a message on its way.
  [[nodiscard]] std::optional<PlayedWait> wait_of(Participant who) const {
    std::optional<PlayedWait> wait;
    std::set<Participant> seen{who};
    while (has_joined(who) && sharers(who) == 0) {
      const PlayedMessage* out = next_from(who);
      if (out != nullptr && !has_joined(out->to) && out->began >= playback_.buffers[out->to].joins)
        return PlayedWait{out->to};
      const PlayedMessage* in = next_to(who);
      if (in == nullptr) break;
      if (in->began <= now_) return PlayedWait{in->from, true};
      if (!seen.insert(in->from).second) break;
      who = in->from;
      wait = PlayedWait{who};
    }
    return wait;
  }

 private:
  [[nodiscard]] bool has_joined(Participant who) const {
    return playback_.buffers[who].joins <= now_;
  }

  [[nodiscard]] const PlayedMessage* next_from(Participant who) const {
    return soonest([&](const PlayedMessage& one) { return one.from == who ? one.began : never; });
  }

  [[nodiscard]] const PlayedMessage* next_to(Participant who) const {
    return soonest(
        [&](const PlayedMessage& one) { return one.to == who ? one.arrived.time : never; });
  }

  [[nodiscard]] const PlayedMessage* soonest(const auto& time_of) const {
    const PlayedMessage* first = nullptr;
    Duration least = never;
    for (const PlayedMessage* one : messages_) {
      if (time_of(*one) <= now_ || time_of(*one) >= least) continue;
      first = one;
      least = time_of(*one);
    }
    return first;
  }

  const Playback& playback_;
  std::span<const PlayedMessage* const> messages_;
  Duration now_;
};

}  // namespace

void find_stalls(Playback& playback) {
  std::vector<const PlayedMessage*> messages;
  std::set<Duration> changes{Duration{}};
  for (const PlayedBuffer& buffer : playback.buffers) changes.insert(buffer.joins);
  for (const PlayedStep& step : playback.steps) {
    for (const PlayedMessage& message : step.messages) {
      messages.push_back(&message);
      changes.insert({message.began, message.left, message.arrived.time});
    }
  }
  for (const Duration now : changes) {
    const Moment moment{playback, messages, now};
    for (Participant who = 0; who < playback.buffers.size(); ++who) {
      std::vector<PlayedState>& states = playback.buffers[who].states;
      const PlayedState last = states.empty() ? PlayedState{} : states.back();
      const int sharers = moment.sharers(who);
      const PlayedState state{now, moment.wait_of(who), sharers > 1 ? sharers : 0};
      if (state.waits_for != last.waits_for || state.sharers != last.sharers)
        states.push_back(state);
    }
  }
}

}  // namespace collsim
