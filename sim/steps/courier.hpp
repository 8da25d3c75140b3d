#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sim/engine/message_log.hpp"
#include "sim/engine/meter.hpp"
#include "sim/engine/network.hpp"
#include "sim/engine/stragglers.hpp"
#include "sim/runtime/job_times.hpp"
#include "sim/runtime/plans.hpp"

namespace collsim {

/// One run of one plan.
struct Meeting {
  std::uint32_t plan = 0;
  std::int64_t series = 0;
  std::vector<Duration> joins;  // by member; `never` until it comes
  std::uint32_t absent = 0;
  Duration last_join{};
  std::uint32_t ticket = 0;  // the courier's own
};

/// Times meetings that share a network.
class Courier {
 public:
  /// May make members join other meetings.
  using OnDone = std::function<void(Meeting& meeting, Rank member, Duration end)>;

  virtual ~Courier() = default;

  /// The meeting has the member's time already, which may lie ahead.
  virtual void join(Meeting& meeting, Rank member) = 0;
  /// Runs until nothing more moves, or until `deadline`, when it returns false.
  /// Throws CutOff if a link that stays down holds a meeting up.
  virtual bool run(const OnDone& on_done, Duration deadline) = 0;
  /// Bytes by link.
  [[nodiscard]] virtual std::vector<double> carried() const = 0;
};

/// What both couriers work with. All must outlive them.
struct CourierSetting {
  Network& network;
  const Plans& plans;
  const Stragglers& stragglers;
  Draws draws;
  Meter meter;             // of an iteration
  OnMessage on_message{};  // with the plan as its task; the flow courier has none to tell
  OnActivity on_activity{};
};

/// Every message is an event.
std::unique_ptr<Courier> message_courier(const CourierSetting& setting);

/// Each meeting is simulated alone, and remembered for the next that is like it. It then shares
/// links with its rivals as one flow, of its mean load on each, and takes longer if that is held
/// back.
std::unique_ptr<Courier> flow_courier(const CourierSetting& setting);

}  // namespace collsim
