#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>

#include "sim/studies/replay/recorded_job.hpp"

namespace collsim {

/// A send and a receive that are batched start and end this near each other.
inline constexpr Seconds batched_within{5e-6};

/// Finds what each operation of one worker waited for, when given them in the order of their
/// starts.
///
/// Each follows the one before it on its stream, and the last compute. It also waits for whatever
/// ended while the GPU was idle before it, a pass for its receive, and the optimizer for all.
class DependencyFinder {
 public:
  DependencyFinder(const RecordedJob& job, std::int32_t last_chunk)
      : job_{job}, last_chunk_{last_chunk} {}

  std::vector<std::uint32_t> waits_of(std::uint32_t number);
  /// When the last operation that it was given started.
  [[nodiscard]] bool is_computing() const { return !streams_.at({-1, -1}).running.empty(); }

 private:
  struct Stream {
    std::deque<std::uint32_t> running;
    std::optional<std::uint32_t> ended;
    std::deque<std::uint32_t> unused;  // receives that no pass has taken
  };

  [[nodiscard]] bool takes_receive(const RecordedOp& op) const;

  const RecordedJob& job_;
  std::int32_t last_chunk_;
  std::vector<std::uint32_t> waits_of_compute_;  // of the latest
  std::map<std::pair<std::int64_t, std::int32_t>, Stream>
      streams_;  // by kind and group; compute has one
};

}  // namespace collsim
