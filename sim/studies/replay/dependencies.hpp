#pragma once

#include <deque>
#include <map>
#include <optional>

#include "sim/studies/replay/recorded_job.hpp"

namespace collsim {

/// A send and a receive that are batched start and end this near each other.
inline constexpr Seconds batched_within{5e-6};

/// Finds what each operation of one worker waited for, when given them in the order of their
/// starts.
///
/// Each follows the one before it on its stream, and the last compute. It also waits for what
/// seems to have held it back, a pass for its receive, and the optimizer for all.
class DependencyFinder {
 public:
  DependencyFinder(const RecordedJob& job, Numbering chunks) : job_{job}, chunks_{chunks} {}

  std::vector<std::uint32_t> waits_of(std::uint32_t number);
  /// The compute that was running when the last operation started, or else the wait that it was in.
  [[nodiscard]] std::optional<std::uint32_t> running() const;

 private:
  [[nodiscard]] bool is_computing() const { return !streams_.at(compute_stream).running.empty(); }

  /// Of all that has ended when an operation starts.
  struct Ends {
    Seconds nearest = Seconds::max();     // its distance from that start
    Seconds busy_until = Seconds::min();  // with compute or collectives
  };

  struct Stream {
    std::deque<std::uint32_t> running;
    std::optional<std::uint32_t> ended;
    std::deque<std::uint32_t> unused;  // receives that no pass has taken
  };

  [[nodiscard]] bool takes_receive(const RecordedOp& op) const;
  Ends end_those_before(const RecordedOp& op);
  [[nodiscard]] bool held_back(const RecordedOp& last, std::uint32_t number,
                               const Ends& ends) const;

  static constexpr std::pair<std::int64_t, std::int32_t> compute_stream{-1, -1};

  const RecordedJob& job_;
  Numbering chunks_;
  std::map<std::pair<std::int64_t, std::int32_t>, Stream> streams_;  // by kind and group
};

}  // namespace collsim
