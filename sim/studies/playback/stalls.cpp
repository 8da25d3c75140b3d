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

  /// The end of the chain of waits: one that is late, or at work, or whose message is on its way.
  [[nodiscard]] std::optional<Participant> holder_of(Participant who) const {
    std::optional<Participant> holder;
    std::set<Participant> seen{who};
    for (Participant at = who; has_joined(at) && sharers(at) == 0; at = *holder) {
      const PlayedMessage* out =
          next(at, &PlayedMessage::from, [](const PlayedMessage& one) { return one.began; });
      if (out != nullptr && !has_joined(out->to) && out->began >= playback_.buffers[out->to].joins)
        return out->to;
      const PlayedMessage* in =
          next(at, &PlayedMessage::to, [](const PlayedMessage& one) { return one.arrived.time; });
      if (in == nullptr || !seen.insert(in->from).second) break;
      holder = in->from;
      if (in->began <= now_) break;
    }
    return holder;
  }

 private:
  [[nodiscard]] bool has_joined(Participant who) const {
    return playback_.buffers[who].joins <= now_;
  }

  [[nodiscard]] const PlayedMessage* next(Participant who, Participant PlayedMessage::* end,
                                          const auto& time_of) const {
    const PlayedMessage* first = nullptr;
    for (const PlayedMessage* one : messages_) {
      if (one->*end == who && time_of(*one) > now_ &&
          (first == nullptr || time_of(*one) < time_of(*first)))
        first = one;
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
      const PlayedState state{now, moment.holder_of(who), sharers > 1 ? sharers : 0};
      if (state.waits_for != last.waits_for || state.sharers != last.sharers)
        states.push_back(state);
    }
  }
}

}  // namespace collsim
