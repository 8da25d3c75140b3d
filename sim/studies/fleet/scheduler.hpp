#pragma once

#include <deque>
#include <functional>
#include <map>

#include "sim/studies/fleet/node_choice.hpp"

namespace collsim {

enum class Backfill : std::uint8_t { conservative, easy, fcfs };
inline constexpr auto backfill_names =
    std::to_array<std::string_view>({"conservative", "easy", "fcfs"});

/// Decides which of the queued jobs start, and where.
class Scheduler {
 public:
  struct Request {
    std::uint32_t job = 0;
    Demand demand;
    Seconds limit{};  // for which it is expected to run
  };
  /// The jobs that run, by when they are expected to end.
  struct Holding {
    std::span<const Slice> slices;
    std::int64_t gpus = 0;
  };
  using Holdings = std::multimap<Seconds, Holding>;
  /// It must take the slices from the free GPUs, and add to the holdings.
  using Start = std::function<void(const Request&, std::vector<Slice>)>;

  Scheduler(const FloorPlan& plan, NodeRule rule, Backfill backfill)
      : plan_{plan}, rule_{rule}, backfill_{backfill} {}

  void submit(Request request);
  /// For when GPUs have come back or gone.
  void forget_promise() { promise_.reset(); }
  /// `free` is by node, and sums to `free_gpus`.
  void pass(Seconds now, const std::vector<std::int32_t>& free, const std::int64_t& free_gpus,
            const Holdings& holdings, const Start& start);

  [[nodiscard]] bool is_empty() const { return queue_.empty(); }
  /// Whether enough GPUs are free for the first in the queue, but not in the right places.
  [[nodiscard]] bool waits_for_a_shape(std::int64_t free_gpus) const {
    return !queue_.empty() && queue_.front().demand.gpus <= free_gpus;
  }

 private:
  /// When the first in the queue can start, and on what.
  struct Promise {
    Seconds start = Seconds::max();
    std::vector<Slice> slices;
  };

  [[nodiscard]] Promise promise_to_first(std::vector<std::int32_t> free, std::int64_t free_gpus,
                                         const Holdings& holdings) const;
  [[nodiscard]] std::vector<std::int32_t> unpromised(std::vector<std::int32_t> free) const;
  void overtake(Seconds now, const std::vector<std::int32_t>& free, const std::int64_t& free_gpus,
                const Holdings& holdings, const Start& start);

  const FloorPlan& plan_;
  NodeRule rule_;
  Backfill backfill_;
  std::deque<Request> queue_;
  std::optional<Promise> promise_;
};

}  // namespace collsim
