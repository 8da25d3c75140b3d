// Each cause takes its part out of the recorded times, which leaves a healthy job. Then they go
// back in one by one. Compute that was slow is a fact, but a gap or a long call may only be a wait
// for something else. So those are accused only if the job is still too fast without them.

#include "sim/studies/replay/causes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <unordered_map>

#include "topologies/hash.hpp"

namespace collsim {
namespace {

/// Healthy jobs have a last stage that is a little heavy, and calls that meet on the fabric.
constexpr double least_common_share = 0.03;

/// One worker's part in a kind of cause.
struct Share {
  std::uint32_t worker = 0;
  double weight = 0;  // seconds, or how far its factor is above 1
  std::vector<Cause::Excess> excess;
  std::vector<std::uint32_t> steps;
};

class CauseFinder {
  using enum Cause::Kind;

 public:
  CauseFinder(const JobGraph& graph, const Decomposition& parts)
      : graph_{graph},
        job_{graph.job()},
        parts_{parts},
        left_{graph.recorded()},
        step_{step_of(left_)} {}

  Causes find() && {
    std::vector<Share> paused = pauses_in_compute();
    slow_workers();
    uneven_stages();
    uneven_sequences();
    const std::size_t facts = found_.size();
    waits_for_the_untraced(true);
    drop_hidden_waits();
    gaps(std::move(paused));
    slow_transfers();
    waits_for_the_untraced(false);
    return judged(facts);
  }

 private:
  [[nodiscard]] Seconds step_of(const OpTimes& times) const {
    return graph_.replay(times).mean_step();
  }
  [[nodiscard]] std::uint32_t worker_of(std::uint32_t op) const { return job_.ops[op].worker; }
  [[nodiscard]] auto all_ops() const {
    return std::views::iota(0U, std::uint32_t(job_.ops.size()));
  }

  [[nodiscard]] std::vector<Share> no_parts() const {
    std::vector<Share> parts(job_.workers.size());
    for (std::uint32_t worker = 0; worker < parts.size(); ++worker) parts[worker].worker = worker;
    return parts;
  }

  /// Leaves the operation that many seconds of its own, and gives the seconds taken.
  double take(std::vector<Cause::Excess>& excess, std::uint32_t op, double seconds) {
    const double before = left_.own[op];
    if (before <= 0 || before == seconds) return 0;
    left_.own[op] = std::max(seconds, before * 1e-9);
    excess.push_back({op, before / left_.own[op]});
    return before - left_.own[op];
  }

  double take_gap(std::vector<Cause::Excess>& excess, std::uint32_t op, double seconds) {
    if (seconds > 0) excess.push_back({op, 1, seconds});
    left_.gap[op] -= seconds;
    return seconds;
  }

  /// Workers that are about as bad as each other hide each other, so they are one cause. Those that
  /// do not stand out from the crowd are one without a name.
  std::span<Cause> add_causes(Cause::Kind kind, std::vector<Share> parts) {
    constexpr std::size_t most_causes = 8;
    std::erase_if(parts, [](const Share& part) { return part.excess.empty(); });
    std::ranges::stable_sort(parts, std::greater{}, &Share::weight);
    const auto weight_of = [](std::span<const Share> some) {
      return std::accumulate(some.begin(), some.end(), 0.0,
                             [](double sum, const Share& part) { return sum + part.weight; });
    };
    const std::size_t first = found_.size();
    for (std::span rest{parts}; !rest.empty();) {
      const auto is_alike = [least = rest[0].weight * (kind == slow ? 0.75 : 0.5),
                             steps = rest[0].steps](const Share& part) {
        return part.weight >= least && part.steps == steps;
      };
      std::span band{rest.begin(), std::ranges::stable_partition(rest, is_alike).begin()};
      const bool stands_out = found_.size() < first + most_causes && !band.empty() &&
                              (kind == slow || (band.size() <= (job_.workers.size() + 3) / 4 &&
                                                2 * weight_of(band) > weight_of(rest)));
      if (!stands_out) band = rest;
      Cause& cause = found_.emplace_back(Cause{.kind = kind, .factor = 1 + band[0].weight});
      cause.length =
          Seconds{weight_of(band) / graph_.steps().size() / (stands_out ? band.size() : 1)};
      if (stands_out) cause.steps = band[0].steps;
      for (const Share& part : band) {
        cause.excess.insert(cause.excess.end(), part.excess.begin(), part.excess.end());
        if (stands_out) cause.workers.push_back(part.worker);
        if (stands_out && kind != untraced) cause.ranks.push_back(job_.workers[part.worker].rank);
      }
      rest = rest.subspan(band.size());
    }
    return std::span{found_}.subspan(first);
  }

  /// Also for the other members of its call. `limit` gives the least that a member may be left.
  template <class Limit>
  void take_from_call(std::vector<Cause::Excess>& excess, std::uint32_t op, const Limit& limit) {
    for (const std::uint32_t member : graph_.calls().members[graph_.calls().call_of[op]]) {
      const double least = std::max(parts_.clean.own[member], limit(member));
      if (least < left_.own[member]) take(excess, member, least);
    }
  }

  std::vector<Share> pauses_in_compute() {
    std::vector<Share> parts = no_parts();
    for (const std::uint32_t op : all_ops()) {
      Share& part = parts[worker_of(op)];
      part.weight += take(part.excess, op, left_.own[op] - parts_.pause[op]);
    }
    return parts;
  }

  void slow_workers() {
    std::vector<Share> parts = no_parts();
    for (Share& part : parts) {
      part.weight = parts_.slowness[part.worker].factor - 1;
      part.steps = parts_.slowness[part.worker].steps;
    }
    for (const std::uint32_t op : all_ops()) {
      Share& part = parts[worker_of(op)];
      if (part.weight <= least_cause_share || job_.kinds[job_.ops[op].kind].is_hop()) continue;
      if (job_.computes(op)) {
        take(part.excess, op, left_.own[op] / parts_.slowed[op]);
      } else {  // it also adds slowly, and keeps others waiting
        take_from_call(part.excess, op, [&](std::uint32_t member) {
          return job_.kinds[job_.ops[op].kind].is_wait()
                     ? 0
                     : graph_.recorded().own[member] / (1 + part.weight);
        });
      }
    }
    add_causes(slow, std::move(parts));
  }

  void uneven_stages() {
    Cause cause{.kind = stage_imbalance, .factor = 0};
    std::map<std::int64_t, std::pair<double, double>> sums;  // as it is, and were it even
    for (const std::uint32_t op : all_ops()) {
      if (!job_.computes(op)) continue;
      auto& [own, even] = sums[job_.workers[worker_of(op)].stage];
      own += parts_.clean.own[op] * parts_.stage[op];
      even += parts_.clean.own[op];
      if (graph_.grid().stages.count() > 1 && parts_.stage[op] > 0)
        take(cause.excess, op, left_.own[op] / parts_.stage[op]);
    }
    for (const auto& [stage, sum] : sums) {
      if (sum.first > cause.factor * sum.second)
        std::tie(cause.stage, cause.factor) = std::pair{stage, sum.first / sum.second};
    }
    if (cause.stage) found_.push_back(std::move(cause));
  }

  // Against sequences that are all of the mean length.
  void uneven_sequences() {
    std::vector<std::uint32_t> passes;
    double sum = 0;
    double squares = 0;
    for (const std::uint32_t op : all_ops()) {
      if (!job_.kinds[job_.ops[op].kind].is_pass() || parts_.sequence[op] <= 0) continue;
      passes.push_back(op);
      sum += parts_.sequence[op];
      squares += parts_.sequence[op] * parts_.sequence[op];
    }
    if (passes.empty()) return;
    Cause& cause = found_.emplace_back(
        Cause{.kind = sequence_imbalance,
              .factor = std::sqrt(std::max(squares * passes.size() / sum / sum - 1, 0.0))});
    for (const std::uint32_t op : passes)
      take(cause.excess, op, left_.own[op] / parts_.sequence[op] * sum / passes.size());
  }

  /// A worker's own tensor group is the narrowest evidence, and so is weighed first.
  void waits_for_the_untraced(bool within_its_place) {
    std::vector<Share> parts = no_parts();
    for (const std::uint32_t op : all_ops()) {
      if (!graph_.is_partial(op) || left_.own[op] <= parts_.clean.own[op]) continue;
      if (within_its_place && job_.kinds[job_.ops[op].kind].scope != OpKind::Scope::tensor)
        continue;
      Share& part = parts[worker_of(op)];
      part.weight += take(part.excess, op, parts_.clean.own[op]);
    }
    for (Cause& cause : add_causes(untraced, std::move(parts))) {
      std::map<std::uint32_t, std::pair<double, std::uint32_t>> longest;  // by worker
      for (const auto& [op, factor, gap] : cause.excess) {
        auto& own = longest[worker_of(op)];
        own = std::max(own, {left_.own[op] * (factor - 1), op});
      }
      std::set<std::int64_t> absent;
      for (const std::uint32_t worker : cause.workers)
        absent.merge(absent_from(job_, graph_.grid(), job_.ops[longest[worker].second]));
      cause.ranks.assign(absent.begin(), absent.end());
    }
  }

  [[nodiscard]] double extra(std::uint32_t op) const {
    return graph_.starts_beside_compute(op) ? 0
                                            : std::max(left_.gap[op] - parts_.clean.gap[op], 0.0);
  }

  /// Gaps of different lengths that end together were waits in a call that the trace lacks.
  void drop_hidden_waits() {
    std::unordered_map<std::uint64_t, std::uint32_t> turns;
    std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> by_turn;
    for (const std::uint32_t op : all_ops()) {
      if (op > 0 && worker_of(op) != worker_of(op - 1)) turns.clear();
      const std::uint64_t series = hash_of(job_.ops[op].step, job_.ops[op].kind);
      if (!job_.computes(op)) by_turn[hash_of(series, turns[series]++)].push_back(op);
    }
    for (const auto& [turn, ops] : by_turn) {
      for (const std::uint32_t op : ops) {
        const double gap = graph_.recorded().gap[op];
        const auto ends_with_it = [&](std::uint32_t other) {
          return abs(job_.ops[other].start - job_.ops[op].start).count() < gap / 200 &&
                 std::abs(graph_.recorded().gap[other] - gap) > gap / 10;
        };
        if (extra(op) > step_.count() * least_cause_share / 10 &&
            std::ranges::any_of(ops, ends_with_it))
          left_.gap[op] -= extra(op);
      }
    }
  }

  /// One before a step's first compute is late data. Of a step's others, a few long ones are
  /// pauses, and many short ones a slow host.
  void gaps(std::vector<Share> paused) {
    constexpr double most_pauses_a_step = 4;
    const auto visit_of = [&](std::uint32_t op) {
      return worker_of(op) * graph_.steps().size() + job_.ops[op].step;
    };
    std::unordered_map<std::size_t, double> by_visit;
    for (const std::uint32_t op : all_ops())
      by_visit[visit_of(op)] += graph_.opens_step(op) ? 0 : extra(op);
    std::unordered_map<std::size_t, double> delays;
    std::vector<Share> delayed = no_parts();
    std::vector<Share> starved = no_parts();
    for (const std::uint32_t op : all_ops()) {
      if (extra(op) == 0) continue;
      const double within =
          extra(op) * std::min(job_.ops[op].idle / graph_.recorded().gap[op], 1.0);
      const double before = extra(op) - within;
      const bool is_long = most_pauses_a_step * before > by_visit[visit_of(op)];
      std::vector<Share>& within_steps = is_long ? paused : starved;
      Share& part = (graph_.opens_step(op) ? delayed : within_steps)[worker_of(op)];
      part.weight += take_gap(part.excess, op, before);
      // Several operations may open a step, each after the same delay.
      if (double& delay = delays[visit_of(op)]; graph_.opens_step(op))
        part.weight -= std::min(std::exchange(delay, std::max(delay, before)), before);
      starved[worker_of(op)].weight += take_gap(starved[worker_of(op)].excess, op, within);
    }
    for (Cause& cause : add_causes(pauses, std::move(paused))) describe_pauses(cause);
    add_causes(late, std::move(delayed));
    add_causes(host, std::move(starved));
  }

  /// A pause that falls within a call holds all its members for as long.
  void describe_pauses(Cause& cause) {
    constexpr double alike = 0.2;
    double total = 0;
    double squares = 0;
    double longest = 0;
    for (const auto& [op, factor, gap] : cause.excess) {
      const double length = graph_.recorded().own[op] * (1 - 1 / factor) + gap;
      total += length;
      squares += length * length;
      longest = std::max(longest, length);
    }
    if (total <= 0) return;
    // Weighted, so that many tiny gaps do not hide the long ones.
    cause.length = Seconds{squares / total};
    const double workers = cause.workers.empty() ? job_.workers.size() : cause.workers.size();
    cause.every = step_ * graph_.steps().size() * cause.length.count() * workers / total;
    for (const std::uint32_t op : all_ops()) {
      if (job_.computes(op) ||
          std::abs((left_.own[op] - parts_.clean.own[op]) / longest - 1) > alike)
        continue;
      if (std::ranges::count(cause.workers, worker_of(op)) > 0)
        take_from_call(cause.excess, op, [](auto) { return 0.0; });
    }
  }

  void slow_transfers() {
    Cause cause{.kind = network};
    std::map<std::uint32_t, std::vector<std::pair<double, double>>>
        by_kind;  // by worker: as it is, and mended
    for (const std::uint32_t op : all_ops()) {
      if (job_.computes(op) || graph_.is_partial(op) || left_.own[op] <= 0) continue;
      auto& [own, usual] =
          by_kind.try_emplace(job_.ops[op].kind, job_.workers.size()).first->second[worker_of(op)];
      own += left_.own[op];
      take(cause.excess, op, std::min(left_.own[op], parts_.clean.own[op] + parts_.contention[op]));
      usual += left_.own[op];
    }
    // The worker at fault is slow in each kind of call that it makes, and its peers in only one.
    std::vector<double> marks(job_.workers.size());
    std::vector<double> factors(job_.workers.size(), 1);
    for (const auto& [kind, sums] : by_kind) {
      for (std::size_t worker = 0; worker < sums.size(); ++worker) {
        const auto [own, usual] = sums[worker];
        if (usual <= own * 1e-6) continue;
        marks[worker] += 1 - usual / own;
        if (own - usual > step_.count() * least_cause_share / 10)
          factors[worker] = std::max(factors[worker], own / usual);
      }
    }
    const std::uint32_t worst = std::ranges::max_element(marks) - marks.begin();
    cause.factor = factors[worst];
    if (const double mark = std::exchange(marks[worst], 0); mark > 1.15 * std::ranges::max(marks)) {
      cause.workers = {worst};
      cause.ranks = {job_.workers[worst].rank};
    }
    found_.push_back(std::move(cause));
  }

  /// The first `facts` of the causes go back in whatever they cost.
  Causes judged(std::size_t facts) {
    Causes causes{.explained = left_};
    const Seconds healthy = step_of(left_);
    const auto cost_of = [&](const Cause& cause, OpTimes times, Seconds before) {
      cause.add_to(times);
      return step_of(times) - before;
    };
    for (const Cause& fact : std::span{found_}.first(facts)) fact.add_to(causes.explained);
    Seconds so_far = step_of(causes.explained);
    for (std::size_t at = 0; at < found_.size(); ++at) {
      Cause& cause = found_[at];
      if (cause.excess.empty()) continue;
      const Seconds adds =
          at < facts ? cost_of(cause, left_, healthy) : cost_of(cause, causes.explained, so_far);
      const bool is_common =
          cause.workers.empty() && (cause.stage || cause.kind == network || cause.kind == untraced);
      if (!(adds > step_ * (is_common ? least_common_share : least_cause_share))) continue;
      cause.cost_alone = at < facts ? adds : cost_of(cause, left_, healthy);
      if (at >= facts) {
        cause.add_to(causes.explained);
        so_far += adds;
      }
      causes.all.push_back(std::move(cause));
    }
    for (Cause& cause : causes.all) {
      OpTimes without = causes.explained;
      cause.take_from(without);
      cause.cost = std::max(so_far - step_of(without), Seconds{});
    }
    std::ranges::stable_sort(causes.all, std::greater{}, [](const Cause& cause) {
      return std::pair{cause.cost, cause.cost_alone};
    });
    return causes;
  }

  const JobGraph& graph_;
  const RecordedJob& job_;
  const Decomposition& parts_;
  OpTimes left_;  // without the causes found so far
  Seconds step_;
  std::vector<Cause> found_;
};

}  // namespace

void Cause::add_to(OpTimes& times) const {
  for (const Excess& one : excess) {
    times.own[one.op] *= one.factor;
    times.gap[one.op] += one.gap;
  }
}

void Cause::take_from(OpTimes& times) const {
  for (const Excess& one : excess) {
    times.own[one.op] /= one.factor;
    times.gap[one.op] -= one.gap;
  }
}

Causes find_causes(const JobGraph& graph, const Decomposition& parts) {
  return CauseFinder{graph, parts}.find();
}

}  // namespace collsim
