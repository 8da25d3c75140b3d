#include "sim/workloads/outline.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace collsim {
namespace {

/// Which activities a worker is in. Workers that are alike in this share a program.
using Roles = std::vector<bool>;

class GraphMaker {
 public:
  explicit GraphMaker(const Outline& outline)
      : outline_{outline}, roles_(outline.workers, Roles(outline.activities.size())) {
    graph_.workers.resize(outline.workers);
    for (std::size_t index = 0; index < outline.activities.size(); ++index) {
      const Outline::Activity& activity = outline.activities[index];
      labels_.push_back(graph_.label(activity.name));
      graph_.communications.push_back(activity.collective ? Communication{*activity.collective}
                                                          : Barrier{});
      for (const auto& group : activity.groups) {
        for (const std::uint32_t worker : group) roles_[worker][index] = true;
        if (activity.collective) graph_.add_group(group);
      }
    }
    for (const Outline::Turn& turn : outline.turns) {
      for (const std::uint32_t earlier : turn.after) add_barrier(handover(earlier, turn));
    }
  }

  Program make() && {
    std::map<Roles, std::uint32_t> programs;
    for (std::uint32_t worker = 0; worker < outline_.workers; ++worker) {
      const auto [entry, is_new] = programs.try_emplace(roles_[worker], programs.size());
      if (is_new) graph_.programs.push_back(program_for(roles_[worker]));
      graph_.workers[worker].program = entry->second;
    }
    return std::move(graph_);
  }

 private:
  /// From one activity to another.
  using Handover = std::pair<std::uint32_t, std::uint32_t>;

  [[nodiscard]] Handover handover(std::uint32_t earlier, const Outline::Turn& turn) const {
    return {outline_.turns[earlier].activity, turn.activity};
  }

  /// Where the later activity has workers that the earlier lacks, both meet at a barrier.
  void add_barrier(Handover pair) {
    const auto [entry, is_new] = barriers_.try_emplace(pair);
    const auto is_newcomer = [&](const Roles& roles) {
      return roles[pair.second] && !roles[pair.first];
    };
    if (!is_new || std::ranges::none_of(roles_, is_newcomer)) return;
    std::vector<std::uint32_t> members;
    for (std::uint32_t worker = 0; worker < outline_.workers; ++worker) {
      if (roles_[worker][pair.first] || roles_[worker][pair.second]) members.push_back(worker);
    }
    graph_.add_group(std::move(members));
    entry->second = static_cast<std::uint32_t>(graph_.communications.size());
    graph_.communications.emplace_back();
    barrier_order_.push_back(pair);
  }

  /// By collective, in the order in which they were given out.
  [[nodiscard]] std::vector<std::uint32_t> memberships_for(const Roles& roles) const {
    std::vector<std::uint32_t> taken;
    taken.reserve(graph_.communications.size());
    for (std::size_t index = 0; index < roles.size(); ++index) {
      taken.push_back(roles[index] && outline_.activities[index].collective ? 1 : 0);
    }
    for (const auto& [from, to] : barrier_order_) taken.push_back(roles[from] || roles[to] ? 1 : 0);
    std::exclusive_scan(taken.begin(), taken.end(), taken.begin(), 0U);
    return taken;
  }

  [[nodiscard]] RankProgram program_for(const Roles& roles) const {
    const std::vector<std::uint32_t> memberships = memberships_for(roles);
    RankProgram program;
    const auto add = [&](Op step) {
      const bool computes = step.communication == Op::computes;
      step.membership = computes ? 0 : memberships[step.communication];
      const std::size_t stream = computes ? 0 : 1 + step.membership;
      program.add(stream, std::move(step));
      return program.event(stream);
    };
    std::vector<EventId> ends;  // by turn
    for (const Outline::Turn& turn : outline_.turns) {
      const Outline::Activity& activity = outline_.activities[turn.activity];
      Op step{.work = activity.work,
              .communication = activity.collective ? turn.activity : Op::computes,
              .label = labels_[turn.activity]};
      for (const std::uint32_t earlier : turn.after) {
        const Handover pair = handover(earlier, turn);
        EventId awaited = ends[earlier];
        if (const auto barrier = barriers_.at(pair);
            barrier && (roles[pair.first] || roles[pair.second])) {
          Op meeting{.communication = *barrier, .label = labels_[pair.first]};
          if (awaited != no_event) meeting.after.push_back(awaited);
          const EventId met = add(std::move(meeting));
          if (awaited == no_event) awaited = met;
        }
        step.after.push_back(awaited);
      }
      ends.push_back(roles[turn.activity] ? add(std::move(step)) : no_event);
    }
    return program;
  }

  const Outline& outline_;
  std::vector<Roles> roles_;  // by worker
  Program graph_;
  std::vector<std::uint32_t> labels_;  // by activity
  std::map<Handover, std::optional<std::uint32_t>> barriers_;
  std::vector<Handover> barrier_order_;
};

}  // namespace

Program graph_of(const Outline& outline) { return GraphMaker{outline}.make(); }

}  // namespace collsim
