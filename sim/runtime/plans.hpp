#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "sim/engine/meter.hpp"
#include "sim/runtime/roster.hpp"

namespace collsim {

using PlanId = std::uint32_t;
inline constexpr PlanId no_plan = ~0U;

/// How one group carries out one communication.
struct Plan {
  Roster::Use use;
  std::shared_ptr<const LibraryPlan> shared;  // with the groups that are wired alike
  std::vector<VertexId> vertices;             // by participant

  /// When a switch of its tree is lost, calls under way start again under its successor.
  PlanId successor = no_plan;
  Duration from{};
  Duration until = never;

  [[nodiscard]] const Schedule& schedule() const { return shared->schedule; }
  [[nodiscard]] PlacedSchedule placed() const { return {schedule(), vertices}; }
  [[nodiscard]] std::span<const VertexId> gpus() const {
    return {vertices.data(), schedule().ranks};
  }
};

/// The schedules of a workload. Of its faults, they depend only on the outages.
class Plans {
 public:
  /// Gives the algorithm of a communication's collective, which is on the first group that has it.
  using Settle = std::function<Algorithm(const Roster::Use& use, const Collective& collective)>;

  struct Options {
    Settle settle;
    bool may_bundle = false;
    Meter meter;
    std::optional<Bytes> memory;
  };

  Plans(const Scenario& scenario, const Library& library, const Options& options);

  [[nodiscard]] const Workload& workload() const { return workload_; }
  [[nodiscard]] const Roster& roster() const { return roster_; }

  /// Those with which a trial starts.
  [[nodiscard]] std::span<const Plan> initial() const { return {plans_.data(), initial_}; }
  /// With their successors.
  [[nodiscard]] std::span<const Plan> all() const { return plans_; }
  const Plan& operator[](PlanId id) const { return plans_[id]; }
  [[nodiscard]] std::span<const PlanId> of_group(std::uint32_t group) const {
    return by_group_[group];
  }
  /// `no_plan` for a barrier.
  [[nodiscard]] PlanId find(std::uint32_t group, std::uint32_t communication) const;
  /// With its ranks. None for flows.
  [[nodiscard]] std::optional<Collective> collective(const Plan& plan) const;

  /// Whether any schedule is, which then has no messages of its own to time or to log.
  [[nodiscard]] bool is_bundled() const {
    return std::ranges::any_of(plans_, [](const Plan& plan) { return plan.schedule().is_bundled; });
  }

  /// In one call.
  [[nodiscard]] double messages(PlanId id) const { return messages_[id]; }
  /// In a trial.
  [[nodiscard]] double messages() const { return total_messages_; }

 private:
  void add_successors(PlanId id, std::span<const LinkFault> faults, const Library& library);

  Workload workload_;
  Roster roster_;
  std::vector<Plan> plans_;
  std::size_t initial_ = 0;
  Jagged<PlanId> by_group_;  // by rising communication
  std::vector<double> messages_;
  double total_messages_ = 0;
};

}  // namespace collsim
