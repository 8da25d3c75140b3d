// One event loop above the runtime. Its state is which job holds which nodes, and which parts are
// down. At one instant jobs end, then parts return and fail, then jobs arrive, and then the
// scheduler makes one pass.

#include "sim/studies/fleet/months.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>
#include <ranges>
#include <set>

#include "sim/studies/fleet/machines.hpp"
#include "sim/studies/fleet/progress.hpp"
#include "topologies/hash.hpp"

namespace collsim {
namespace {

struct LongEvent {
  enum class Kind : std::uint8_t {
    job_ends,
    machine_returns,
    part_returns,
    spell_ends,
    spell_starts,
    outage,
    job_fails,
    fabric_fails
  };

  Seconds time{};
  Kind kind = Kind::job_ends;
  std::uint32_t subject = 0;  // a job, a machine, a part or a spell
  std::uint64_t stamp = 0;    // a job's event is void once it has a later one

  friend auto operator<=>(const LongEvent&, const LongEvent&) = default;
};

struct RunningJob {
  std::vector<Slice> slices;
  std::map<std::uint32_t, double> leaves;  // with its GPUs there, over the most at any
  Placed placed;
  ByPart rates{};  // of the failures of its own nodes
  std::optional<JobProgress> progress;
  Scheduler::Holdings::iterator holding;
  Slowdowns stretch;
  Seconds since{};  // up to which its progress is told
  std::uint64_t stamp = 0;
  int vacancies = 0;
  bool is_cut_off = false;

  [[nodiscard]] bool stands() const { return vacancies > 0 || is_cut_off; }
  [[nodiscard]] double rate() const { return std::reduce(rates.begin(), rates.end()); }
};

std::vector<std::uint32_t> pools_in_use(const Months& months) {
  std::vector<std::uint32_t> pools =
      months.pinned.empty() ? months.plan.pool_of : std::vector<std::uint32_t>{};
  for (const Slice& slice : std::views::join(months.pinned))
    pools.push_back(months.plan.pool_of[slice.node]);
  std::ranges::sort(pools);
  pools.erase(std::ranges::unique(pools).begin(), pools.end());
  return pools;
}

class MonthsLoop {
  using enum LongEvent::Kind;

 public:
  MonthsLoop(const Months& months, std::uint64_t seed)
      : months_{months},
        plan_{months.plan},
        hardships_{months.hardships},
        seed_{seed},
        scheduler_{plan_, months.rule, months.backfill},
        machines_{plan_, hardships_.spares, pools_in_use(months)},
        free_{plan_.gpus},
        held_(free_.size()),
        free_gpus_{std::reduce(free_.begin(), free_.end(), std::int64_t{0})},
        uplink_loads_(plan_.leaves.size()),
        in_spell_(months.spells.size()),
        result_{std::vector<JobStory>(months.jobs.size())} {
    for (std::uint32_t at = 0; at < hardships_.outages.size(); ++at)
      events_.push({hardships_.outages[at].start, outage, at});
    for (std::uint32_t at = 0; at < months.spells.size(); ++at)
      events_.push({months.spells[at].start, spell_starts, at});
    for (const Part part : {Part::nic, Part::link, Part::network_switch}) draw_fabric_failure(part);
  }

  MonthsResult run(Meter meter) && {
    constexpr std::int64_t most_idle_events = 5'000'000;
    const Scheduler::Start start = [&](const Scheduler::Request& request,
                                       std::vector<Slice> slices) {
      begin(request.job, std::move(slices));
    };
    const std::vector<SubmittedJob>& jobs = months_.jobs;
    meter_ = meter.part(1.0 / jobs.size());
    for (std::uint32_t next = 0; ended_ < jobs.size();) {
      if ((events_.empty() && next == jobs.size()) ||
          result_.events > events_at_an_end_ + most_idle_events)
        throw Unfinished{"a job never ends: what it needs stays down, or fails again and again"};
      advance_to(std::min(events_.empty() ? Seconds::max() : events_.top().time,
                          next < jobs.size() ? jobs[next].submit : Seconds::max()));
      for (; !events_.empty() && events_.top().time <= now_; ++result_.events) {
        const LongEvent event = events_.top();
        events_.pop();
        take(event);
      }
      machines_.fill([&](std::uint32_t node) { return held_[node] > 0; },
                     [&](std::uint32_t node) { note_change_of(node); });
      for (; next < jobs.size() && jobs[next].submit <= now_; ++next)
        months_.pinned.empty() ? scheduler_.submit({next, jobs[next].demand, jobs[next].limit})
                               : begin(next, months_.pinned[next]);
      scheduler_.pass(now_, free_, free_gpus_, holdings_, start);
      meter.check();
    }
    result_.end = now_;
    return std::move(result_);
  }

 private:
  double uniform() { return unit_interval(mix(seed_ += golden_step)); }
  Seconds until_failure(double rate) {
    return Seconds{rate > 0 ? -std::log(uniform()) / rate : HUGE_VAL};
  }
  [[nodiscard]] double rate_of(Part part) const {
    return hardships_.failures_per_s.at(std::size_t(part));
  }

  void advance_to(Seconds time) {
    const Seconds passed = time - std::exchange(now_, time);
    result_.unheld[scheduler_.waits_for_a_shape(free_gpus_) ? Use::fragmentation : Use::idle] +=
        passed * free_gpus_;
    result_.unheld[Use::repairs] += passed * vacant_gpus_;
  }

  void take(const LongEvent& event) {
    const std::uint32_t subject = event.subject;
    const bool holds = running_.contains(subject) && running_.at(subject).stamp == event.stamp;
    switch (event.kind) {
      case job_ends: return holds ? end(subject) : void();
      case job_fails: return holds ? fail_a_node_of(subject) : void();
      case outage:
        return lose(hardships_.outages[subject].node, hardships_.outages[subject].end, Part::node);
      case machine_returns: return machines_.bring_back(subject);
      case fabric_fails: return fail_a_part(static_cast<Part>(subject));
      case part_returns: return restore(parts_of(static_cast<Part>(event.stamp))[subject]);
      case spell_starts:
      case spell_ends: return turn_spell(subject, event.kind == spell_starts);
    }
  }

  // Jobs.

  /// A node's GPUs are free where it has a machine and no job has them.
  void count_free(std::uint32_t node, std::int32_t more_held) {
    const std::int32_t unheld_before = plan_.gpus[node] - held_[node];
    const std::int32_t unheld = unheld_before - more_held;
    const std::int32_t free = machines_.is_vacant(node) ? 0 : unheld;
    held_[node] += more_held;
    vacant_gpus_ += (unheld - free) - (unheld_before - free_[node]);
    free_gpus_ += free - std::exchange(free_[node], free);
  }

  void begin(std::uint32_t number, std::vector<Slice> slices) {
    const SubmittedJob& submitted = months_.jobs[number];
    RunningJob& job = running_[number] = {.slices = std::move(slices), .since = now_};
    JobStory& story = result_.jobs[number];
    double most = 0;
    for (const auto [node, gpus] : job.slices) {
      count_free(node, gpus);
      job.vacancies += machines_.is_vacant(node) ? 1 : 0;
      story.gpus += gpus;
      most = std::max(most, job.leaves[plan_.leaf_of[node]] += gpus);
    }
    for (auto& [leaf, share] : job.leaves) share /= most;
    const double nodes = job.slices.size();
    job.rates = {
        submitted.demand.gpus * rate_of(Part::gpu), nodes * rate_of(Part::node),
        plan_.fails_over ? 0 : nodes * plan_.nics.size() / free_.size() * rate_of(Part::nic)};
    job.placed = months_.place(submitted, job.slices);
    const Seconds step = job.placed.pace != nullptr ? job.placed.pace->time() : Seconds{1};
    story.checkpoint_interval =
        job.progress
            .emplace(submitted.work, step, job.rate() + other_interruptions(job), hardships_,
                     !months_.pinned.empty())
            .checkpoint_interval();
    story.start = now_;
    job.holding =
        holdings_.emplace(now_ + submitted.limit, Scheduler::Holding{job.slices, story.gpus});
    share_uplinks(job, 1);
    repace(number);
  }

  /// About how often the fabric and the recorded outages interrupt it, for its checkpoints.
  [[nodiscard]] double other_interruptions(const RunningJob& job) const {
    const auto& outages = hardships_.outages;
    double rate =
        outages.empty() ? 0 : outages.size() / std::max(outages.back().start.count(), 86400.0);
    if (job.slices.size() == 1) return rate / free_.size();
    // A link that has a stand-in matters only while that is down too.
    const double fatal =
        plan_.is_redundant ? std::min(rate_of(Part::link) * hardships_.repair.count(), 1.0) : 1;
    rate += plan_.links.size() * rate_of(Part::link) * fatal;
    const double leaf_switches =
        std::ranges::count(plan_.switches, FabricPart::Kind::leaf, &FabricPart::kind);
    const bool has_other_leaves = plan_.is_redundant && leaf_switches > plan_.leaves.size();
    const double switches =
        has_other_leaves ? 0 : std::max(leaf_switches / plan_.leaves.size(), 1.0);
    return rate * job.slices.size() / free_.size() +
           switches * job.leaves.size() * rate_of(Part::network_switch);
  }

  void end(std::uint32_t number) {
    catch_up(running_.at(number));
    RunningJob job = std::move(running_.extract(number).mapped());
    result_.jobs[number].end = now_;
    result_.jobs[number].ledger = job.progress->finish();
    for (const auto [node, gpus] : job.slices) count_free(node, -gpus);
    holdings_.erase(job.holding);
    scheduler_.forget_promise();
    share_uplinks(job, -1);
    ended_ = months_.awaited == number ? months_.jobs.size() : ended_ + 1;
    events_at_an_end_ = result_.events;
    meter_.advance(1);
  }

  void catch_up(RunningJob& job) const {
    const Seconds passed = now_ - std::exchange(job.since, now_);
    job.stands() ? job.progress->stand(passed) : job.progress->run(passed, job.stretch);
  }

  /// Works out its speed, and its next event.
  void repace(std::uint32_t number) {
    RunningJob& job = running_.at(number);
    catch_up(job);
    job.stretch = stretch_of(job, number);
    job.is_cut_off = damage_to(job, 1) >= standstill;
    job.stamp = ++stamps_;
    if (job.stands()) return;
    const Seconds lasts = until_failure(job.rate());
    const Seconds left = job.progress->until_end(job.stretch);
    if (lasts < left || job.stretch.damage < standstill)
      events_.push(
          {now_ + std::min(lasts, left), lasts < left ? job_fails : job_ends, number, job.stamp});
  }

  void interrupt(std::uint32_t number, Part cause) {
    RunningJob& job = running_.at(number);
    catch_up(job);
    if (!job.stands()) ++result_.jobs[number].interruptions.at(std::size_t(cause));
    job.progress->interrupt();
  }

  // What slows a job.

  [[nodiscard]] double load_of(const RunningJob& job) const {
    return job.placed.pace != nullptr && months_.pinned.empty() ? job.placed.pace->uplink_load()
                                                                : 0;
  }

  void share_uplinks(const RunningJob& job, double sign) {
    if (load_of(job) == 0) return;
    for (const auto& [leaf, share] : job.leaves) uplink_loads_[leaf] += sign * share * load_of(job);
    for (const auto& [number, other] : running_) {
      const auto is_shared = [&](const auto& leaf) { return job.leaves.contains(leaf.first); };
      if (&other != &job && load_of(other) > 0 && std::ranges::any_of(other.leaves, is_shared))
        repace(number);
    }
  }

  // Neighbours that would load a link to u alone leave 1 / (1 + u) of it: half, if they fill it.
  Slowdowns stretch_of(const RunningJob& job, std::uint32_t number) {
    double others = 0;
    for (const auto& [leaf, share] : job.leaves) {
      if (load_of(job) > 0) others = std::max(others, uplink_loads_[leaf] - share * load_of(job));
    }
    Slowdowns stretch{job.placed.stretch,
                      others > 0 ? job.placed.pace->with_uplinks(1 / (1 + others)) : 1};
    stretch.damage = std::max(damage_to(job, 1 / (1 + others)) / stretch.contention, 1.0);
    for (std::size_t at = 0; at < in_spell_.size(); ++at) {
      if (in_spell_[at] && months_.spells[at].job == number)
        stretch.damage *= months_.spells[at].stretch;
    }
    return stretch;
  }

  [[nodiscard]] bool touches(const FabricPart& part, const RunningJob& job) const {
    if (job.slices.size() == 1) return false;
    if (part.node) return std::ranges::count(job.slices, *part.node, &Slice::node) > 0;
    if (part.leaf)
      return job.leaves.contains(*part.leaf) &&
             (job.leaves.size() > 1 || part.kind == FabricPart::Kind::leaf);
    std::multiset<std::uint32_t> pods;
    for (const auto& [leaf, share] : job.leaves) pods.insert(plan_.pod_of[leaf]);
    const bool climbs = part.joins_pods ? *pods.begin() != *pods.rbegin() : pods.size() > 1;
    return climbs && (!part.pod || pods.contains(*part.pod));
  }

  /// The worst place sets the pace. `uplinks` is what its neighbours leave of them.
  [[nodiscard]] double damage_to(const RunningJob& job, double uplinks) const {
    double worst = 1;
    for (const auto& [place, parts] : dead_) {
      if (!touches(*parts.front(), job)) continue;
      const double left = 1 - parts.front()->share * parts.size();
      Pace* pace = job.placed.pace;
      if (parts.front()->kind == FabricPart::Kind::trunk && pace != nullptr) {
        worst = std::max(worst, pace->with_uplinks(left * uplinks));
      } else if (parts.front()->kind != FabricPart::Kind::trunk && plan_.is_redundant &&
                 pace != nullptr) {
        worst = std::max(worst, pace->without(parts, plan_));
      } else if (left < 1e-6 ||
                 (parts.front()->kind != FabricPart::Kind::trunk && !plan_.is_redundant)) {
        return standstill;
      }
    }
    return worst;
  }

  void turn_spell(std::uint32_t at, bool is_on) {
    const Spell& spell = months_.spells[at];
    in_spell_[at] = is_on;
    if (is_on && spell.duration < Seconds::max())
      events_.push({now_ + spell.duration, spell_ends, at});
    if (is_on && spell.every > Seconds{}) events_.push({now_ + spell.every, spell_starts, at});
    if (running_.contains(spell.job)) repace(spell.job);
  }

  // Failures.

  [[nodiscard]] std::vector<std::uint32_t> jobs_on(std::uint32_t node) const {
    std::vector<std::uint32_t> numbers;
    for (const auto& [number, job] : running_) {
      if (held_[node] > 0 && job.leaves.contains(plan_.leaf_of[node]) &&
          (running_.size() == 1 || std::ranges::count(job.slices, node, &Slice::node) > 0))
        numbers.push_back(number);
    }
    return numbers;
  }

  void note_change_of(std::uint32_t node) {
    count_free(node, 0);
    scheduler_.forget_promise();
    for (const std::uint32_t number : jobs_on(node)) {
      catch_up(running_.at(number));
      running_.at(number).vacancies += machines_.is_vacant(node) ? 1 : -1;
      repace(number);
    }
  }

  void lose(std::uint32_t machine, Seconds until, Part cause) {
    events_.push({until, machine_returns, machine});
    const auto node = machines_.take_down(machine);
    if (!node) return;
    for (const std::uint32_t number : jobs_on(*node)) interrupt(number, cause);
    note_change_of(*node);
  }

  void fail_a_node_of(std::uint32_t number) {
    const RunningJob& job = running_.at(number);
    std::size_t cause = 0;
    for (double draw = uniform() * job.rate();
         cause < std::size_t(Part::nic) && (draw -= job.rates.at(cause)) > 0;)
      ++cause;
    const std::uint32_t node =
        job.slices[static_cast<std::size_t>(uniform() * job.slices.size())].node;
    // Every job on a node draws its failures, so each draw counts for its share.
    if (cause != std::size_t(Part::gpu) && uniform() * jobs_on(node).size() > 1)
      return repace(number);
    lose(machines_.in_place(node), now_ + hardships_.repair, static_cast<Part>(cause));
  }

  [[nodiscard]] const std::vector<FabricPart>& parts_of(Part kind) const {
    if (kind == Part::nic) return plan_.nics;
    return kind == Part::link ? plan_.links : plan_.switches;
  }

  void draw_fabric_failure(Part kind) {
    const double rate =
        kind != Part::nic || plan_.fails_over ? rate_of(kind) * parts_of(kind).size() : 0;
    if (rate > 0) events_.push({now_ + until_failure(rate), fabric_fails, std::uint32_t(kind)});
  }

  /// Without planes or failover it breaks the connections through it, and a node that it cuts off
  /// is swapped.
  void fail_a_part(Part kind) {
    draw_fabric_failure(kind);
    const auto at = static_cast<std::uint32_t>(uniform() * parts_of(kind).size());
    const FabricPart& part = parts_of(kind)[at];
    if (part.node && !plan_.is_redundant) {
      if (!machines_.is_vacant(*part.node))
        lose(machines_.in_place(*part.node), now_ + hardships_.repair, kind);
      return;
    }
    if (std::ranges::count(dead_[part.place], &part) > 0) return;
    dead_[part.place].push_back(&part);
    events_.push({now_ + hardships_.repair, part_returns, at, std::uint64_t(kind)});
    for (const auto& [number, job] : running_) {
      if (!touches(part, job)) continue;
      if (!plan_.is_redundant || damage_to(job, 1) >= standstill) interrupt(number, kind);
      repace(number);
    }
  }

  void restore(const FabricPart& part) {
    std::erase(dead_[part.place], &part);
    if (dead_[part.place].empty()) dead_.erase(part.place);
    for (const auto& [number, job] : running_) {
      if (touches(part, job)) repace(number);
    }
  }

  const Months& months_;
  const FloorPlan& plan_;
  const Hardships& hardships_;
  std::uint64_t seed_;
  Meter meter_;
  Scheduler scheduler_;
  Machines machines_;
  std::vector<std::int32_t> free_;  // GPUs, by node
  std::vector<std::int32_t> held_;
  std::int64_t free_gpus_;
  std::int64_t vacant_gpus_ = 0;      // that no job holds
  std::vector<double> uplink_loads_;  // by leaf
  std::vector<bool> in_spell_;
  std::map<std::uint64_t, std::vector<const FabricPart*>> dead_;  // by place
  std::map<std::uint32_t, RunningJob> running_;
  Scheduler::Holdings holdings_;
  std::priority_queue<LongEvent, std::vector<LongEvent>, std::greater<>> events_;
  Seconds now_{};
  std::uint64_t stamps_ = 0;
  std::size_t ended_ = 0;
  std::int64_t events_at_an_end_ = 0;
  MonthsResult result_;
};

}  // namespace

MonthsResult run_months(const Months& months, std::uint64_t seed, Meter meter) {
  return MonthsLoop{months, seed}.run(meter);
}

}  // namespace collsim
