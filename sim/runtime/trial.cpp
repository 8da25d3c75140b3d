#include "sim/runtime/trial.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include <unordered_set>
#include "sim/engine/stall.hpp"
#include "sim/runtime/attempt.hpp"
#include "sim/runtime/lock_step.hpp"
#include "sim/runtime/symmetry.hpp"

namespace collsim {
namespace {

/// Setting a connection up for the fast path costs about as much as this many events.
constexpr double fewest_messages_a_connection = 4;
/// Finding equal workers costs about as much as this many operations of each.
constexpr double fewest_ops_to_fold = 32;

/// Runs every call whole at first, and then again with messages where the error calls for them.
class TrialRunner {
 public:
  TrialRunner(const Scenario& scenario, const Plans& plans, Network& network,
              const TrialOptions& options)
      : scenario_{scenario},
        plans_{plans},
        network_{network},
        options_{options},
        draws_{scenario.seed, options.number},
        stragglers_{scenario.faults.ranks, scenario.cluster->gpus(), draws_},
        solo_runs_{network, plans, stragglers_, draws_, options.refinement.solo_event_messages},
        by_messages_(plans.roster().members.rows(), is_exact() || needs_every_message()) {}

  std::optional<Trial> run() && {
    // Work that may be done again counts as progress only once it has held.
    const bool may_refine = is_any_whole() && !plans_.is_bundled() &&
                            plans_.messages() <= options_.refinement.most_messages;
    Attempt latest = attempt(options_.meter.part(may_refine ? 0 : 1));
    for (Meter meter = options_.meter.part(may_refine ? 1 : 0);; meter = meter.part(0)) {
      if (!refine(latest)) {
        meter.advance(1);
        break;
      }
      latest = attempt(meter);
    }
    if (latest.stall) std::rethrow_exception(latest.stall);
    if (!latest.trial || latest.trial->time > options_.deadline) return std::nullopt;
    if (latest.trial->time > longest_run) throw lasts_too_long();
    return std::move(latest.trial);
  }

 private:
  [[nodiscard]] bool needs_every_message() const {
    double connections = 0;
    for (const Plan& plan : plans_.initial()) connections += plan.schedule().connection_count();
    // Calls would also meet at a GPU's adder, which no flow stands for.
    return !plans_.is_bundled() &&
           (scenario_.cluster->reduce_bandwidth != unlimited ||
            plans_.messages() <= fewest_messages_a_connection * connections);
  }

  [[nodiscard]] bool is_exact() const {
    return options_.exact ||
           (options_.log != nullptr && options_.log->keeps_messages && !needs_every_message());
  }

  [[nodiscard]] bool is_any_whole() const { return std::ranges::count(by_messages_, false) > 0; }

  [[nodiscard]] bool suits_folding() const {
    const Roster& roster = plans_.roster();
    // A connection that is hashed anew after an outage may take any link.
    const bool rehashes = scenario_.cluster->routing == Routing::ecmp &&
                          network_.next_outage_change(Duration{}) != never;
    return !rehashes && std::ranges::count(by_messages_, true) == 0 &&
           plans_.messages() + roster.ops * scenario_.workload.iterations >
               options_.refinement.cheap_messages &&
           roster.ops >= fewest_ops_to_fold * roster.workers.size();
  }

  [[nodiscard]] double ops_under(const Folding& folding) const {
    double ops = 0;
    for (const std::uint32_t worker : folding.workers.first_member)
      ops += plans_.roster().workers[worker].program->ops();
    return ops * scenario_.workload.iterations;
  }

  /// To time each distinct call alone. None where jitter makes every call differ.
  std::optional<double> solo_events() {
    std::unordered_set<const CallShape*> shapes;
    double events = 0;
    for (PlanId id = 0; id < plans_.initial().size(); ++id) {
      const CallShape* shape = solo_runs_.route(id).shape;
      if (!shape->routed().noise.items().empty()) return std::nullopt;
      if (shapes.insert(shape).second && shape->routed().shares_links())
        events += shape->routed().messages();
    }
    return events;
  }

  Folding fold() {
    if (!suits_folding()) return Folding{plans_.roster()};
    const auto& most = options_.refinement.lock_step_work;
    const auto events = most && scenario_.faults.empty() ? solo_events() : std::nullopt;
    if (!events || *events < *most) {
      Folding exact = fold_workers(plans_, network_, stragglers_, draws_, solo_runs_);
      if (!events || ops_under(exact) < *most) return exact;
    }
    solo_runs_.fix_shares();
    return fold_in_lock_step(plans_, network_, stragglers_, solo_runs_);
  }

  Attempt attempt(Meter meter) {
    network_.start_trial(stragglers_.faults(), scenario_.faults.traffic);
    const auto folding = std::make_shared<const Folding>(fold());
    TrialOptions options = options_;
    options.meter = meter;
    options.exact = is_exact();
    if (options.log != nullptr) {
      *options.log = {options.log->keeps_messages, folding};
      if (ops_under(*folding) > most_logged_ops) options.log = nullptr;
    }
    return run_attempt({network_, plans_, *folding, stragglers_, draws_}, solo_runs_, by_messages_,
                       options);
  }

  /// Turns groups over to messages if the attempt calls for that, and says whether it did.
  bool refine(const Attempt& attempt) {
    if (std::ranges::count(attempt.inexact, true) == 0) return false;
    const std::vector<bool> wanted = with_neighbours(attempt.inexact);
    double messages = 0;
    for (PlanId id = 0; id < plans_.initial().size(); ++id) {
      const Roster::Use& use = plans_[id].use;
      if (wanted[use.group] && plans_[id].schedule().is_bundled) return false;
      if (wanted[use.group])
        messages += plans_.messages(id) * use.calls * scenario_.workload.iterations;
    }
    const Refinement& rules = options_.refinement;
    const bool is_near = attempt.trial && attempt.trial->relative_error() <= rules.tolerance;
    if (messages > (is_near ? rules.cheap_messages : rules.most_messages) || wanted == by_messages_)
      return false;
    by_messages_ = wanted;
    return true;
  }

  /// Adds the groups that send every message already, and all that share links with any of these,
  /// so that no message ever meets a whole call.
  std::vector<bool> with_neighbours(std::vector<bool> groups) {
    const std::size_t first_link = groups.size();
    boost::disjoint_sets_with_storage<> sets{first_link + scenario_.cluster->links()};
    network_.move_to(Duration{});
    for (PlanId id = 0; id < plans_.all().size(); ++id) {
      for (const LinkId link : solo_runs_.route(id).links)
        sets.union_set(std::size_t{plans_[id].use.group}, first_link + link);
    }
    for (const Path& path : network_.route_traffic(draws_, true)) {
      for (const Load& load : path.loads)
        sets.union_set(first_link + path.loads.front().link, first_link + load.link);
    }
    std::vector<bool> is_wanted(first_link + scenario_.cluster->links());
    for (std::size_t group = 0; group < groups.size(); ++group) {
      if (groups[group] || by_messages_[group]) is_wanted[sets.find_set(group)] = true;
    }
    for (std::size_t group = 0; group < groups.size(); ++group)
      groups[group] = is_wanted[sets.find_set(group)];
    return groups;
  }

  const Scenario& scenario_;
  const Plans& plans_;
  Network& network_;
  const TrialOptions& options_;
  Draws draws_;
  Stragglers stragglers_;
  SoloRuns solo_runs_;
  std::vector<bool> by_messages_;  // by group
};

}  // namespace

double Trial::relative_error() const {
  double largest = 0;
  for (const JobTimes& job : jobs) {
    if (job.error > Seconds{}) largest = std::max(largest, job.error / job.time);
  }
  return largest;
}

std::optional<Trial> run_trial(const Scenario& scenario, const Plans& plans, Network& network,
                               const TrialOptions& options) {
  return TrialRunner{scenario, plans, network, options}.run();
}

}  // namespace collsim
