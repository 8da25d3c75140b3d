#include "sim/engine/engine.hpp"
#include "sim/engine/unfinished.hpp"
#include "sim/steps/courier.hpp"

namespace collsim {
namespace {

class MessageCourier : public Courier {
 public:
  explicit MessageCourier(const CourierSetting& setting)
      : setting_{setting},
        engine_{setting.network,
                setting.stragglers,
                setting.draws,
                {setting.meter, setting.plans.messages()}} {
    if (!setting.on_message) return;
    engine_.record([this](MessageRecord record) {
      record.task = plans_[record.task];
      setting_.on_message(record);
    });
  }

  void join(Meeting& meeting, Rank member) override {
    const Schedule& schedule = setting_.plans.all()[meeting.plan].schedule;
    if (meeting.absent + 1 == schedule.ranks) {
      const auto route = [this, &schedule](Path& path, ConnectionId id) {
        setting_.network.route(path, schedule, id, setting_.draws);
      };
      meeting.ticket = engine_.add(schedule, route, meeting.series);
      meetings_.push_back(&meeting);
      plans_.push_back(meeting.plan);
    }
    engine_.join(meeting.ticket, member, extended(meeting.joins[member], schedule.launch.startup));
  }

  bool run(const OnDone& on_done, Duration deadline) override {
    const auto pass_on = [&](TaskId task, Participant member, Duration time) {
      on_done(*meetings_[task], member, time);
    };
    try {
      return engine_.run(pass_on, deadline);
    } catch (const NeverJoined&) {
      return true;  // who holds up whom shows in the programs
    }
  }

  [[nodiscard]] std::vector<double> carried() const override { return engine_.carried(); }

 private:
  CourierSetting setting_;
  Engine engine_;
  std::vector<Meeting*> meetings_;    // by task
  std::vector<std::uint32_t> plans_;  // likewise, for a meeting is used again once it is over
};

}  // namespace

std::unique_ptr<Courier> message_courier(const CourierSetting& setting) {
  return std::make_unique<MessageCourier>(setting);
}

}  // namespace collsim
