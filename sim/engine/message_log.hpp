#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <tuple>

#include "sim/schedule/schedule.hpp"

namespace collsim {

/// One run of a schedule.
using TaskId = std::uint32_t;

struct MessageRecord {
  TaskId task = 0;
  ConnectionId connection = 0;
  std::int32_t message = 0;
  Duration ready{};  // all that it waits for has happened
  Duration began{};  // later only during a pause
  Duration left{};   // its last byte
  Duration landed{};
  Duration arrived{};  // later only where reducing it takes time
};

using OnMessage = std::function<void(const MessageRecord&)>;

/// Keeps the records of the messages under way.
class MessageLog {
 public:
  explicit MessageLog(OnMessage on_message) : on_message_{std::move(on_message)} {}

  void note(TaskId task, ConnectionId connection, std::int32_t message,
            Duration MessageRecord::* moment, Duration time) {
    const auto entry =
        open_.try_emplace({task, connection, message}, MessageRecord{task, connection, message})
            .first;
    entry->second.*moment = time;
    if (moment != &MessageRecord::arrived) return;
    on_message_(entry->second);
    open_.erase(entry);
  }

 private:
  OnMessage on_message_;
  std::map<std::tuple<TaskId, ConnectionId, std::int32_t>, MessageRecord> open_;
};

}  // namespace collsim
