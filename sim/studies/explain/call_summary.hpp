#pragma once

#include <map>
#include <span>

#include "sim/engine/stragglers.hpp"
#include "sim/studies/explain/path_builder.hpp"

namespace collsim {

/// Splits the time of calls whose messages were not logged. A call alone, with all members there,
/// gives the usual parts: its run without latency is wire time and sharing, and the rest is latency
/// and software. What it took beyond that goes to its pauses, and then to what else befell it.
class CallSummariser {
 public:
  CallSummariser(PastNetwork& past, const Plans& plans, const Stragglers& stragglers, Meter meter)
      : past_{past}, plans_{plans}, stragglers_{stragglers}, meter_{meter} {}

  /// Goes back from a member's end to the latest join before it, and returns who that was.
  Rank go_back(PathBuilder& path, const CallRecord& call, std::span<const Duration> joins,
               Rank member);

 private:
  using Parts = std::array<Seconds, kinds_of_spending>;

  struct Alone {
    Parts parts{};
    bool has_jitter = false;
  };

  const Alone& alone(PlanId id, Duration time);
  [[nodiscard]] Spent cause_of_excess(const Alone& usual, Duration from, Duration to) const;

  PastNetwork& past_;
  const Plans& plans_;
  const Stragglers& stragglers_;
  Meter meter_;
  std::map<std::pair<PlanId, std::uint64_t>, Alone> known_;  // by the network's state
};

}  // namespace collsim
