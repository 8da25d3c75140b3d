#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/engine/meter.hpp"
#include "sim/runtime/roster.hpp"

namespace collsim {

/// The timing model: an event for every message, or one flow for each call. Of two that a study's
/// parts would each choose, the later serves them all.
enum class Fidelity : std::uint8_t { automatic, messages, calls };

inline constexpr auto fidelity_names =
    std::to_array<std::string_view>({"auto", "messages", "calls"});

constexpr std::string_view name_of(Fidelity model) { return fidelity_names.at(std::size_t(model)); }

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
    Fidelity fidelity = Fidelity::automatic;
    bool may_bundle = false;  // under `calls`
    Meter meter;
    std::optional<Bytes> memory;
  };

  Plans(const Scenario& scenario, const Library& library, const Options& options);
  Plans(const Plans&) = delete;
  Plans& operator=(const Plans&) = delete;

  [[nodiscard]] const Workload& workload() const { return workload_; }
  [[nodiscard]] const Roster& roster() const { return roster_; }

  /// The model that times them. Left to itself, it goes by their number of events alone.
  [[nodiscard]] Fidelity fidelity() const { return fidelity_; }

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
  /// The plan that has taken over from `id` by then.
  [[nodiscard]] PlanId in_force(PlanId id, Duration time) const {
    while (plans_[id].until <= time) id = plans_[id].successor;
    return id;
  }
  /// With its ranks. None for flows.
  [[nodiscard]] std::optional<Collective> collective(const Plan& plan) const;

  /// Whether any schedule is, which then has no messages of its own to time or to log.
  [[nodiscard]] bool is_bundled() const {
    return std::ranges::any_of(plans_, [](const Plan& plan) { return plan.schedule().is_bundled; });
  }

  /// By member: whether anything is sent to it.
  [[nodiscard]] const std::vector<bool>& receives(PlanId id) const { return sizes_[id]->receives; }

  /// In one call, and in a trial. Events are what the messages cost to time one by one, where one
  /// in a ring costs 1.
  [[nodiscard]] double messages(PlanId id) const { return sizes_[id]->messages; }
  [[nodiscard]] double events(PlanId id) const { return sizes_[id]->events; }
  [[nodiscard]] double messages() const { return total_.messages; }
  [[nodiscard]] double events() const { return total_.events; }
  [[nodiscard]] double calls() const { return calls_; }

 private:
  struct Size {
    double messages = 0;
    double events = 0;
    std::vector<bool> receives;
  };

  static Size size_of(const Schedule& schedule);
  void add_successors(PlanId id, std::span<const LinkFault> faults, const Library& library);

  Workload workload_;
  Roster roster_;
  std::vector<Plan> plans_;
  std::size_t initial_ = 0;
  Jagged<PlanId> by_group_;  // by rising communication
  std::unordered_map<const Schedule*, Size> by_schedule_;
  std::vector<const Size*> sizes_;  // by plan
  Size total_;
  double calls_ = 0;
  Fidelity fidelity_;
};

}  // namespace collsim
