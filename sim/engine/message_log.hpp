#pragma once

#include <cstdint>
#include <vector>

#include "sim/schedule/schedule.hpp"

namespace collsim {

struct MessageTimes {
  Duration began = never;
  Duration left = never;  // its last byte
  Duration landed = never;
  Duration arrived = never;  // later only where reducing it takes time
};

/// The times of every message in one run of a schedule.
class MessageLog {
 public:
  explicit MessageLog(const Schedule& schedule) {
    for (const Connection& connection : schedule.connections) {
      first_.push_back(first_.back() + schedule.messages(connection));
    }
    times_.resize(first_.back());
  }

  std::span<MessageTimes> operator[](ConnectionId id) {
    return {times_.data() + first_[id], times_.data() + first_[id + 1]};
  }
  std::span<const MessageTimes> operator[](ConnectionId id) const {
    return {times_.data() + first_[id], times_.data() + first_[id + 1]};
  }

 private:
  std::vector<std::int64_t> first_{0};  // by connection
  std::vector<MessageTimes> times_;
};

}  // namespace collsim
