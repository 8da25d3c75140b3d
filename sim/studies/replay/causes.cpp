#include "sim/studies/replay/causes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace collsim {
namespace {

constexpr std::size_t most_accused_workers = 16;
/// Healthy jobs have a last stage that is a little heavy, and calls that meet on the fabric.
constexpr double least_common_share = 0.03;

/// The positions of the greatest values that are above `least`.
std::vector<std::uint32_t> greatest(std::span<const double> values, double least) {
  std::vector<std::uint32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::uint32_t at) { return values[at] <= least; });
  std::ranges::stable_sort(order, std::greater{}, [&](std::uint32_t at) { return values[at]; });
  order.resize(std::min(order.size(), most_accused_workers));
  return order;
}

class CauseFinder {
 public:
  CauseFinder(const JobGraph& graph, const Decomposition& parts)
      : graph_{graph},
        job_{graph.job()},
        recorded_{graph.recorded()},
        parts_{parts},
        step_{graph.replay(recorded_).mean_step()},
        even_{graph.replay(parts.clean).mean_step()},
        staged_{parts.clean},
        allowed_{parts.clean.own} {
    for (std::size_t op = 0; op < job_.ops.size(); ++op) {
      staged_.own[op] *= parts.stage[op];
      allowed_[op] += parts.contention[op];
    }
    staged_step_ = graph.replay(staged_).mean_step();
  }

  std::vector<Cause> find() && {
    stage_imbalance();
    slow_workers();
    sequence_imbalance();
    pauses();
    late_workers();
    network();
    std::erase_if(causes_,
                  [&](const Cause& cause) { return !(cause.cost > step_ * least_cause_share); });
    std::ranges::stable_sort(causes_, std::greater{}, &Cause::cost);
    return std::move(causes_);
  }

 private:
  /// Of one cause, in a job whose stages are as uneven as they are.
  template <class Change>
  [[nodiscard]] Seconds cost_of(const Change& change) const {
    OpTimes times = staged_;
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) change(op, times.own[op], times.gap[op]);
    return graph_.replay(times).mean_step() - staged_step_;
  }

  /// A gap may be a wait that the trace does not show, so it costs no more than mending it saves.
  template <class Change>
  [[nodiscard]] Seconds cost_of_idling(const Change& change) const {
    OpTimes mended = recorded_;
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      double own = 0;
      double gap = 0;
      change(op, own, gap);
      mended.own[op] -= own;
      mended.gap[op] -= gap;
    }
    return std::min(cost_of(change), step_ - graph_.replay(mended).mean_step());
  }

  [[nodiscard]] double extra_gap(std::uint32_t op) const {
    if (graph_.starts_beside_compute(op)) return 0;
    return std::max(recorded_.gap[op] - parts_.clean.gap[op], 0.0);
  }

  void stage_imbalance() {
    std::map<std::int64_t, std::pair<double, double>> sums;  // as it is, and were it even
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      if (!job_.computes(op)) continue;
      auto& [own, even] = sums[job_.workers[job_.ops[op].worker].stage];
      own += staged_.own[op];
      even += parts_.clean.own[op];
    }
    if (sums.size() < 2 || staged_step_ - even_ < least_common_share * step_) return;
    const auto share = [](const auto& entry) {
      return entry.second.first / std::max(entry.second.second, 1e-12);
    };
    const auto heaviest = std::ranges::max_element(sums, {}, share);
    causes_.push_back({.kind = Cause::Kind::stage_imbalance,
                       .cost = staged_step_ - even_,
                       .stage = heaviest->first,
                       .factor = share(*heaviest)});
  }

  void slow_workers() {
    for (const std::uint32_t worker : greatest(parts_.slowness, 1 + least_cause_share)) {
      const double factor = parts_.slowness[worker];
      // It also adds slowly, and so holds back the collectives that it joins.
      std::vector<bool> is_held(job_.ops.size());
      for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
        if (job_.ops[op].worker != worker || job_.computes(op) ||
            job_.kinds[job_.ops[op].kind].is_hop())
          continue;
        for (const std::uint32_t member : graph_.calls().members[graph_.calls().call_of[op]]) {
          is_held[member] = true;
          allowed_[member] = std::max(allowed_[member], parts_.clean.own[member] * factor);
        }
      }
      const Seconds cost = cost_of([&](std::uint32_t op, double& own, double& /*gap*/) {
        if (job_.ops[op].worker == worker && job_.computes(op)) own *= parts_.slowed[op];
        if (is_held[op]) own = std::max(own, std::min(recorded_.own[op], own * factor));
      });
      causes_.push_back(
          {.kind = Cause::Kind::slow, .cost = cost, .worker = worker, .factor = factor});
    }
  }

  // Against sequences that are all of the mean length.
  void sequence_imbalance() {
    double count = 0;
    double sum = 0;
    double squares = 0;
    const auto is_pass = [&](std::uint32_t op) { return job_.kinds[job_.ops[op].kind].is_pass(); };
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      if (!is_pass(op)) continue;
      ++count;
      sum += parts_.sequence[op];
      squares += parts_.sequence[op] * parts_.sequence[op];
    }
    if (sum == 0) return;
    const double mean = sum / count;
    const Seconds cost = cost_of([&](std::uint32_t op, double& own, double& /*gap*/) {
                           own *= parts_.sequence[op];
                         }) -
                         cost_of([&](std::uint32_t op, double& own, double& /*gap*/) {
                           own *= is_pass(op) ? mean : 1;
                         });
    causes_.push_back({.kind = Cause::Kind::sequence_imbalance,
                       .cost = cost,
                       .factor = std::sqrt(std::max(squares / count / mean / mean - 1, 0.0))});
  }

  /// The one that has most of the seconds, if one does.
  [[nodiscard]] static std::optional<std::uint32_t> chief_of(std::span<const double> by_worker) {
    const auto most = std::ranges::max_element(by_worker);
    if (2 * *most <= std::reduce(by_worker.begin(), by_worker.end())) return std::nullopt;
    return most - by_worker.begin();
  }

  /// By operation. A pause that falls within a call holds all its members for as long.
  std::vector<double> calls_held_by(std::uint32_t worker, double pause) {
    constexpr double alike = 0.2;
    std::vector<double> held(job_.ops.size());
    const auto excess = [&](std::uint32_t op) { return recorded_.own[op] - parts_.clean.own[op]; };
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      if (job_.ops[op].worker != worker || job_.computes(op) ||
          std::abs(excess(op) / pause - 1) > alike)
        continue;
      for (const std::uint32_t member : graph_.calls().members[graph_.calls().call_of[op]]) {
        held[member] = std::max(excess(member), 0.0);
        allowed_[member] = recorded_.own[member];
      }
    }
    return held;
  }

  void pauses() {
    std::vector<double> by_worker(job_.workers.size());
    std::vector<double> longest(job_.workers.size());
    double squares = 0;
    const auto idle = [&](std::uint32_t op) { return graph_.opens_step(op) ? 0 : extra_gap(op); };
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      const double length = parts_.pause[op] + idle(op);
      if (length < step_.count() * least_cause_share / 20) continue;  // noise
      const std::uint32_t worker = job_.ops[op].worker;
      by_worker[worker] += length;
      longest[worker] = std::max(longest[worker], length);
      squares += length * length;
    }
    const double total = std::reduce(by_worker.begin(), by_worker.end());
    if (total == 0) return;
    // Weighted, so that many tiny gaps do not hide the long ones.
    Cause cause{.kind = Cause::Kind::pauses,
                .worker = chief_of(by_worker),
                .length = Seconds{squares / total}};
    const std::vector<double> held = cause.worker
                                         ? calls_held_by(*cause.worker, longest[*cause.worker])
                                         : std::vector<double>(job_.ops.size());
    cause.cost = cost_of_idling([&](std::uint32_t op, double& own, double& gap) {
      own += parts_.pause[op] + held[op];
      gap += idle(op);
    });
    const double of_one = cause.worker ? by_worker[*cause.worker] : total / by_worker.size();
    cause.every = step_ * graph_.steps().size() * cause.length.count() / of_one;
    causes_.push_back(cause);
  }

  void late_workers() {
    std::vector<double> delays(job_.workers.size());
    std::map<std::pair<std::uint32_t, std::int64_t>, double> by_step;
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      if (!graph_.opens_step(op)) continue;
      double& delay = by_step[{job_.ops[op].worker, job_.ops[op].step}];
      delay = std::max(delay, extra_gap(op));
    }
    for (const auto& [key, delay] : by_step) delays[key.first] += delay / graph_.steps().size();
    const auto cost = [&](std::optional<std::uint32_t> worker) {
      return cost_of_idling([&](std::uint32_t op, double& /*own*/, double& gap) {
        if (graph_.opens_step(op) && worker.value_or(job_.ops[op].worker) == job_.ops[op].worker)
          gap += extra_gap(op);
      });
    };
    Seconds of_the_worst{};
    const std::size_t before = causes_.size();
    for (const std::uint32_t worker : greatest(delays, step_.count() * least_cause_share)) {
      causes_.push_back({.kind = Cause::Kind::late,
                         .cost = cost(worker),
                         .worker = worker,
                         .length = Seconds{delays[worker]}});
      of_the_worst = std::max(of_the_worst, causes_.back().cost);
    }
    // Now one worker is late and now another.
    if (const Seconds of_all = cost(std::nullopt); of_all > 1.5 * of_the_worst) {
      causes_.resize(before);
      causes_.push_back({.kind = Cause::Kind::late, .cost = of_all, .length = of_all});
    }
  }

  // Waiting for a straggler of another group can pass for a transfer, so the network is charged
  // only with what mending it alone would save.
  void network() {
    OpTimes mended = recorded_;
    std::map<std::uint32_t, std::vector<std::pair<double, double>>>
        by_kind;  // by worker: as it is, and mended
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      if (job_.computes(op) || graph_.is_unmatched(op)) continue;
      mended.own[op] = std::min(recorded_.own[op], allowed_[op]);
      auto& [own, usual] = by_kind.try_emplace(job_.ops[op].kind, job_.workers.size())
                               .first->second[job_.ops[op].worker];
      own += recorded_.own[op];
      usual += mended.own[op];
    }
    // The worker at fault is slow in each kind of call that it makes, and its peers in only one.
    std::vector<double> marks(job_.workers.size());
    std::vector<double> factors(job_.workers.size(), 1);
    for (const auto& [kind, sums] : by_kind) {
      for (std::size_t worker = 0; worker < sums.size(); ++worker) {
        const auto [own, usual] = sums[worker];
        if (usual <= 0) continue;
        marks[worker] += 1 - usual / own;
        if (own - usual > step_.count() * least_cause_share / 10)
          factors[worker] = std::max(factors[worker], own / usual);
      }
    }
    const std::vector<std::uint32_t> worst = greatest(marks, 0);
    if (worst.empty()) return;
    Cause cause{.kind = Cause::Kind::network,
                .cost = step_ - graph_.replay(mended).mean_step(),
                .factor = factors[worst.front()]};
    if (worst.size() == 1 || marks[worst[0]] > 1.15 * marks[worst[1]]) cause.worker = worst.front();
    if (cause.worker || cause.cost > least_common_share * step_) causes_.push_back(cause);
  }

  const JobGraph& graph_;
  const RecordedJob& job_;
  const OpTimes& recorded_;
  const Decomposition& parts_;
  Seconds step_;
  Seconds even_;
  OpTimes staged_;
  std::vector<double> allowed_;  // by operation: the seconds that need no fault of the network
  Seconds staged_step_{};
  std::vector<Cause> causes_;
};

}  // namespace

std::vector<Cause> find_causes(const JobGraph& graph, const Decomposition& parts) {
  return CauseFinder{graph, parts}.find();
}

}  // namespace collsim
