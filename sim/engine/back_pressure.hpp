#pragma once

#include <cmath>
#include <map>
#include <queue>
#include <set>
#include <vector>

#include "sim/engine/rates.hpp"

namespace collsim {

/// Where a lossless fabric paused its links.
struct PauseLog {
  /// A full port whose queue paused other links.
  struct Root {
    Duration time{};
    std::set<VertexId> victims;  // that sent elsewhere, and were held up
  };

  std::vector<Duration> paused;  // by link; empty if none was
  std::map<LinkId, Root> roots;
};

/// Adds up those between the same links.
void merge_turns(std::vector<Turn>& turns);

/// The steady state of PFC or credits, without congestion control.
///
/// A switch pauses an input that has more than T = buffer / (8 + n) queued, where n inputs feed the
/// full port. So an input queues q = min(its flows' windows, T), and
///   1. a full port, being first in, first out, serves its inputs in proportion to q;
///   2. a paused link slows all its flows alike, whatever their destinations;
///   3. a small message gets its bytes' share of the queue, and so waits for all of it.
/// T is the dynamic threshold of Choudhury and Hahne (1998), an eighth of the free buffer, as in
/// the ns-3 model of Zhu et al., "Congestion Control for Large-Scale RDMA Deployments", 2015. Flows
/// are fixed in the order of their rates, so that pauses spread from the worst root first.
class BackPressure final : public Rates {
 public:
  /// All must outlive it. `capacities` is by link.
  BackPressure(const Cluster& cluster, std::span<const Bandwidth> capacities, const Duration& clock,
               PauseLog& log);

  void start(FlowId id, std::span<const Load> loads, Bandwidth top_rate,
             const InFlight& in_flight = {}) override;
  void stop(FlowId id) override;
  /// Throws Unfinished where pauses form a cycle.
  std::span<const FlowId> settle() override;
  [[nodiscard]] Bandwidth rate(FlowId id) const override { return {flows_[id].rate}; }

 private:
  static constexpr LinkId no_link = ~0U;

  struct Crossing {
    LinkId link = 0;
    double weight = 0;
    std::uint32_t position = 0;  // among the link's users
    double claim = 1;            // its rate there, for each unit of the link's level
    double share = 1;            // as much of `claim` as its other links let it use
  };

  struct Flow {
    std::vector<Crossing> crossings;
    InFlight in_flight;
    std::vector<Turn> turns;  // with positions among `crossings` in place of links
    double top_rate = 0;
    double rate = -1;
    std::uint64_t round = 0;  // in which it was last taken up
    bool is_live = false;
    bool is_fixed = false;
  };

  /// One input's traffic for a port.
  struct Feed {
    LinkId input = 0;
    double at_input = 0;  // bytes in flight
    double at_port = 0;
    double brings = 0;   // bytes, in all
    double claimed = 0;  // the sum of its flows' claims on the input
  };

  struct Link {
    std::vector<std::pair<FlowId, std::uint32_t>> users;  // and which of their crossings it is
    double wanted = 0;
    std::uint64_t round = 0;
    // While flows are being fixed.
    double room = 0;
    double shares = 0;
    bool is_trimmed = false;
    std::vector<Feed> feeds;

    double deepest = 0;  // that an input's queue can get
    double pause_level = HUGE_VAL;
    LinkId paused_by = no_link;
    LinkId root = no_link;
    std::uint64_t paused_in = 0;  // a round

    Feed& feed_from(LinkId input);
  };

  /// A turn through an input whose queue is as deep as it can get.
  struct QueuedTurn {
    const double* claim_in = nullptr;
    double* claim_out = nullptr;
    Feed* feed = nullptr;
    double deepest = 0;
    double window = 0;
    double connections = 0;
    double seen = 0;  // `claim_in` when the pass began
  };

  [[nodiscard]] bool joins_flows(LinkId id) const;
  void take_up(FlowId id);
  void take_up_users(LinkId id);
  void measure_queues();
  void measure_port(LinkId id);
  void weigh_claims();
  [[nodiscard]] bool is_full(LinkId id) const;
  [[nodiscard]] double allowance(const Crossing& crossing, double claim) const;
  [[nodiscard]] double best_rate(const Flow& flow, const Crossing* without = nullptr) const;
  void trim_shares(LinkId id);
  void fix_rates();
  void hold_back(FlowId id, double rate);
  [[nodiscard]] double offer_to(const Flow& flow, std::uint32_t crossing) const;
  void pause_inputs(const Flow& flow, std::uint32_t crossing, double rate, int depth);
  void refuse_cycle(LinkId paused) const;
  void log_pauses();

  const Cluster& cluster_;
  std::span<const Bandwidth> capacities_;
  const Duration& clock_;
  PauseLog& log_;
  std::vector<Link> links_;
  std::vector<Flow> flows_;
  std::uint64_t round_ = 1;
  std::vector<FlowId> open_;  // to be solved anew
  std::vector<LinkId> open_links_;
  std::vector<QueuedTurn> queued_;
  std::vector<FlowId> settled_;
  std::priority_queue<std::pair<double, FlowId>, std::vector<std::pair<double, FlowId>>,
                      std::greater<>>
      slowest_;
  std::vector<LinkId> paused_;
  Duration logged_until_{};
};

}  // namespace collsim
