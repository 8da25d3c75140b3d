#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/engine/rates.hpp"

namespace collsim {

/// Weighted max-min fair rates, kept up to date as flows start and stop.
///
/// Each link l has a level L(l), infinite unless it is full. With w(f,l) the load of flow f on l:
///   rate(f) = min(top rate of f, min of L(l) over its links)
///   sum over f of w(f,l) rate(f) <= capacity(l), and equal where L(l) is finite.
/// These are the bottleneck conditions of Bertsekas and Gallager, "Data Networks", section 6.5.
/// A link whose conditions break is refilled alone, each flow demanding the least level of its
/// other links. Only a changed rate can break another link's, so the work stays local.
class MaxMinSolver final : public Rates {
 public:
  /// `capacities` is by link, and must outlive it.
  explicit MaxMinSolver(std::span<const Bandwidth> capacities);

  void start(FlowId id, std::span<const Load> loads, Bandwidth top_rate,
             const InFlight& in_flight = {}) override;
  void stop(FlowId id) override;
  std::span<const FlowId> settle() override;
  [[nodiscard]] Bandwidth rate(FlowId id) const override { return {flows_[id].rate}; }

 private:
  /// Rates this close differ by rounding alone.
  static constexpr double rounding = 1e-12;

  struct Crossing {
    LinkId link = 0;
    std::uint32_t position = 0;  // among the link's users
    double weight = 0;
  };

  struct Flow {
    double rate = 0;
    double top_rate = 0;
    boost::container::small_vector<Crossing, 4> crossings;
    bool reported = false;
  };

  struct User {
    FlowId flow = 0;
    std::uint32_t crossing = 0;
    double weight = 0;
  };

  struct alignas(64) Link {
    double level = unlimited.bytes_per_second;
    double load = 0;
    bool queued = false;
    boost::container::small_vector<User, 1> users;  // a lone one lies in the same cache line
  };

  [[nodiscard]] bool may_be_unfair(LinkId id) const;
  void shift_load(const Crossing& crossing, double rate_change);
  void report(FlowId id);
  void refill(LinkId id);
  [[nodiscard]] double water_level(const Link& link, double capacity) const;

  std::span<const Bandwidth> capacities_;
  std::vector<Link> links_;
  std::vector<Flow> flows_;
  std::vector<LinkId> queue_;
  std::vector<FlowId> changed_;
  std::vector<FlowId> settled_;
  std::vector<double> demands_;
};

}  // namespace collsim
