#include "sim/studies/replay/decomposition.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <unordered_map>

#include "sim/studies/common/statistics.hpp"
#include "topologies/hash.hpp"

namespace collsim {
namespace {

constexpr double beyond_noise = 1.1;

/// Operations that are compared with their peers as one: a pass, or else all that a worker does
/// of one kind in a step. Traces cut them differently from rank to rank.
struct Unit {
  std::uint32_t first = 0;  // operation
  std::int64_t micro_batch = -1;
  std::uint64_t peers = 0;  // equal for those of one kind on one chunk of the model
  double seconds = 0;
  double ops = 0;
  double usual = 0;  // the median of its peers
};

struct Units {
  static constexpr std::uint32_t none = ~0U;

  std::vector<Unit> all;
  std::vector<std::uint32_t> of_op;

  /// An operation's part of what its unit would take in all.
  [[nodiscard]] double share(std::uint32_t op, double own, double total) const {
    const Unit& unit = all[of_op[op]];
    return unit.seconds > 0 ? own * total / unit.seconds : total / unit.ops;
  }
};

template <class KeyOf, class ValueOf>
std::vector<double> medians_by(std::span<const Unit> units, const KeyOf& key_of,
                               const ValueOf& value_of) {
  std::unordered_map<std::uint64_t, std::vector<double>> values;
  for (std::size_t at = 0; at < units.size(); ++at)
    values[key_of(units[at])].push_back(value_of(at));
  // Of two in the middle the lower is taken, as stragglers only add time.
  for (auto& [key, some] : values) {
    const auto middle = some.begin() + (std::ssize(some) - 1) / 2;
    std::ranges::nth_element(some, middle);
    some = {*middle};
  }
  std::vector<double> medians;
  medians.reserve(units.size());
  for (const Unit& unit : units) medians.push_back(values[key_of(unit)].front());
  return medians;
}

/// Of the operations that `class_of` gives a class.
template <class ClassOf>
Units units_of(const JobGraph& graph, std::span<const double> seconds, bool by_pass,
               const ClassOf& class_of) {
  const RecordedJob& job = graph.job();
  Units units{.of_op = std::vector(job.ops.size(), Units::none)};
  std::unordered_map<std::uint64_t, std::uint32_t> known;
  std::unordered_map<std::uint64_t, std::int64_t> counted;
  for (std::uint32_t number = 0; number < job.ops.size(); ++number) {
    const RecordedOp& op = job.ops[number];
    if (number > 0 &&
        (op.worker != job.ops[number - 1].worker || op.step != job.ops[number - 1].step)) {
      known.clear();
      counted.clear();
    }
    const std::optional<int> its_class = class_of(number);
    if (!its_class) continue;
    const bool is_pass = by_pass && job.kinds[op.kind].is_pass();
    const std::uint64_t peers =
        hash_of(op.kind, *its_class, job.workers[op.worker].stage, is_pass ? op.chunk : -1);
    std::int64_t micro_batch = -1;
    if (is_pass) micro_batch = op.micro_batch >= 0 ? op.micro_batch : counted[peers]++;
    const auto [entry, is_new] = known.try_emplace(hash_of(peers, micro_batch), units.all.size());
    if (is_new) units.all.push_back({number, micro_batch, peers});
    Unit& unit = units.all[units.of_op[number] = entry->second];
    unit.seconds += std::max(seconds[number], 0.0);
    ++unit.ops;
  }
  const auto usual = medians_by(
      units.all, [](const Unit& unit) { return unit.peers; },
      [&](std::size_t at) { return units.all[at].seconds; });
  for (std::size_t at = 0; at < usual.size(); ++at) units.all[at].usual = usual[at];
  return units;
}

/// Leaves of a worker's factors what lasts. A GPU stays slow for several passes, and a pause hits
/// one.
void drop_spikes(std::span<const std::size_t> in_order, std::vector<double>& factors) {
  const std::size_t run = std::min<std::size_t>(in_order.size(), in_order.size() > 8 ? 3 : 2);
  std::vector<double> levels(in_order.size());  // the highest that a run through each keeps
  for (std::size_t first = 0; first + run <= in_order.size(); ++first) {
    const auto least = std::ranges::min(in_order.subspan(first, run), {},
                                        [&](std::size_t unit) { return factors[unit]; });
    for (double& level : std::span{levels}.subspan(first, run))
      level = std::max(level, factors[least]);
  }
  std::vector<double> quiet;
  for (std::size_t at = 0; at < levels.size(); ++at) {
    if (levels[at] <= beyond_noise) quiet.push_back(std::min(factors[in_order[at]], beyond_noise));
  }
  const double steady = quiet.empty() ? 1 : median_of(quiet);
  for (std::size_t at = 0; at < levels.size(); ++at) {
    double& factor = factors[in_order[at]];
    if (levels[at] <= beyond_noise) factor = steady;
    if (factor > beyond_noise * levels[at] && levels[at] > beyond_noise) factor = levels[at];
  }
}

/// From each step's seconds, as they were and as usual. It acts in those past half of the worst.
Decomposition::Slowness slowness_of(
    const std::map<std::int64_t, std::pair<double, double>>& by_step) {
  double worst = 1;
  for (const auto& [step, sums] : by_step) worst = std::max(worst, sums.first / sums.second);
  Decomposition::Slowness slowness{0};
  for (const auto& [step, sums] : by_step) {
    if (2 * sums.first / sums.second < 1 + worst) continue;
    slowness.steps.push_back(step);
    slowness.factor += sums.first / sums.second;
  }
  slowness.factor /= std::max<std::size_t>(slowness.steps.size(), 1);
  if (slowness.steps.size() == by_step.size()) slowness.steps.clear();
  return slowness;
}

class Decomposer {
 public:
  explicit Decomposer(const JobGraph& graph)
      : graph_{graph},
        job_{graph.job()},
        recorded_{graph.recorded()},
        parts_{recorded_,
               recorded_,
               std::vector(job_.ops.size(), 1.0),
               std::vector(job_.ops.size(), 1.0),
               std::vector(job_.ops.size(), 1.0),
               std::vector(job_.ops.size(), 0.0),
               std::vector(job_.ops.size(), 0.0),
               std::vector<Decomposition::Slowness>(job_.workers.size())} {}

  Decomposition decompose() && {
    level_gaps();
    level_transfers();
    parts_.ideal = parts_.clean;
    if (has_implied_hops_) drop_unrecorded_sends();
    level_compute();
    return std::move(parts_);
  }

 private:
  [[nodiscard]] const RecordedOp& op_of(const Unit& unit) const { return job_.ops[unit.first]; }

  [[nodiscard]] bool is_matched_hop(std::uint32_t op) const {
    return job_.kinds[job_.ops[op].kind].is_hop() && !graph_.is_partial(op);
  }

  void level_gaps() {
    const Units units = units_of(graph_, recorded_.gap, false, [&](std::uint32_t op) {
      return std::optional{graph_.opens_step(op) ? 1 : 0};
    });
    // With only passes recorded, the first stage's gap holds the optimizer and all the rest.
    const auto usual = medians_by(
        units.all,
        [&](const Unit& unit) {
          return has_implied_hops_ && graph_.opens_step(unit.first)
                     ? unit.peers
                     : hash_of(op_of(unit).kind, graph_.opens_step(unit.first));
        },
        [&](std::size_t at) { return units.all[at].seconds; });
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      const std::uint32_t unit = units.of_op[op];
      if (recorded_.gap[op] >= 0)
        parts_.clean.gap[op] = units.share(op, recorded_.gap[op], usual[unit]);
    }
  }

  /// A send that was not recorded may have blocked. That shows as a gap longer than the usual one.
  void drop_unrecorded_sends() {
    std::vector<double> gaps;
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      if (job_.computes(op)) gaps.push_back(recorded_.gap[op]);
    }
    const double usual = median_of(std::move(gaps));
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      if (!graph_.opens_step(op)) parts_.ideal.gap[op] = std::min(parts_.ideal.gap[op], usual);
    }
  }

  /// By operation: the median of the same call in the units that are cut alike, the k-th of k-ths.
  /// One that is cut in a way of its own gets its part of what its peers take in all.
  [[nodiscard]] std::vector<double> medians_by_turn(const Units& units) const {
    constexpr std::size_t fewest = 3;
    std::vector<std::uint32_t> turns(units.all.size());
    std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> alike;
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      const std::uint32_t unit = units.of_op[op];
      if (unit != Units::none)
        alike[hash_of(units.all[unit].peers, bits_of(units.all[unit].ops), turns[unit]++)]
            .push_back(op);
    }
    std::vector<double> medians(job_.ops.size());
    for (auto& [key, ops] : alike) {
      const auto middle = ops.begin() + (std::ssize(ops) - 1) / 2;
      std::ranges::nth_element(ops, middle, {},
                               [&](std::uint32_t op) { return recorded_.own[op]; });
      for (const std::uint32_t op : ops)
        medians[op] = ops.size() >= fewest
                          ? recorded_.own[*middle]
                          : units.share(op, recorded_.own[op], units.all[units.of_op[op]].usual);
    }
    return medians;
  }

  /// By stage: its median worker's compute over that of the lightest stage.
  [[nodiscard]] std::map<std::int64_t, double> stage_loads() const {
    std::vector<double> by_worker(job_.workers.size());
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op)
      by_worker[job_.ops[op].worker] += job_.computes(op) ? recorded_.own[op] : 0;
    std::map<std::int64_t, std::vector<double>> by_stage;
    for (std::size_t worker = 0; worker < by_worker.size(); ++worker)
      by_stage[job_.workers[worker].stage].push_back(by_worker[worker]);
    std::map<std::int64_t, double> loads;
    double lightest = std::numeric_limits<double>::max();
    for (auto& [stage, seconds] : by_stage)
      lightest = std::min(lightest, loads[stage] = median_of(seconds));
    for (auto& [stage, load] : loads) load = lightest > 0 ? load / lightest : 1;
    return loads;
  }

  /// By unit: the part of its stage's usual time that is healthy. Stages hold different weights, so
  /// that is all of it, unless the whole stage stands far out, even for its share of the work.
  [[nodiscard]] std::vector<double> healthy_shares(std::span<const Unit> units,
                                                   std::span<const double> by_kind) const {
    constexpr double far_out = 2;
    const std::map<std::int64_t, double> loads = stage_loads();
    const auto stage_of = [&](const Unit& unit) { return job_.workers[op_of(unit).worker].stage; };
    std::vector<double> shares;
    shares.reserve(units.size());
    std::map<std::int64_t, bool> has_slow_calls;  // by stage, of those whose replicas make any
    for (const Unit& unit : units) {
      const OpKind& kind = job_.kinds[op_of(unit).kind];
      const double elsewhere = by_kind[shares.size()] * unit.ops;
      const bool is_comparable =
          !graph_.is_partial(unit.first) || kind.scope == OpKind::Scope::tensor;
      const bool stands_out =
          is_comparable && unit.usual > far_out * loads.at(stage_of(unit)) * elsewhere;
      shares.push_back(stands_out ? elsewhere / unit.usual : 1);
      if (kind.scope == OpKind::Scope::replicas && !kind.is_wait())
        has_slow_calls[stage_of(unit)] |= stands_out;
    }
    // Only the first stage cannot gather its weights while the pipeline fills. So a long wait for
    // the replicas is no fault where their calls take the usual time.
    for (std::size_t at = 0; at < units.size(); ++at) {
      if (job_.kinds[op_of(units[at]).kind].scope != OpKind::Scope::replicas) continue;
      const auto slow = has_slow_calls.find(stage_of(units[at]));
      if (slow != has_slow_calls.end() && !slow->second) shares[at] = 1;
    }
    return shares;
  }

  // A collective is compared with its own stage's. Hops all carry the same.
  void level_transfers() {
    const Units units = units_of(graph_, recorded_.own, false, [&](std::uint32_t op) {
      // One that holds a wait for the untraced is only like others that do. A hop's holds the
      // pipeline's bubble too, which is longer in some steps.
      const int step = job_.kinds[job_.ops[op].kind].is_hop() ? job_.ops[op].step : 0;
      return job_.computes(op) ? std::nullopt : std::optional{graph_.is_partial(op) ? 1 + step : 0};
    });
    const auto by_kind = medians_by(
        units.all,
        [&](const Unit& unit) { return hash_of(op_of(unit).kind, graph_.is_partial(unit.first)); },
        [&](std::size_t at) { return units.all[at].seconds / units.all[at].ops; });
    const std::vector<double> in_turn = medians_by_turn(units);
    const std::vector<double> healthy = healthy_shares(units.all, by_kind);
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      if (job_.computes(op)) continue;
      const std::uint32_t unit = units.of_op[op];
      parts_.clean.own[op] =
          is_matched_hop(op) ? by_kind[unit] : std::max(in_turn[op], 0.0) * healthy[unit];
      // One that ends before its last member starts has no time of its own to even out.
      if (recorded_.own[op] < 0) parts_.clean.own[op] = recorded_.own[op];
    }
    if (graph_.grid().replicas.count() > 1) find_contention(units, in_turn);
  }

  // The job's own traffic delays a hop in some turns, alike on every replica. A slow link delays
  // it in all, the quickest too.
  void find_contention(const Units& units, std::span<const double> in_turn) {
    constexpr double most_rivals = 2;  // on a NIC: a collective, and a hop the other way
    std::vector<std::uint32_t> hops;
    std::vector<double> quickest(units.all.size(), std::numeric_limits<double>::max());
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      if (!is_matched_hop(op)) continue;
      hops.push_back(op);
      quickest[units.of_op[op]] = std::min(quickest[units.of_op[op]], in_turn[op]);
    }
    for (const std::uint32_t op : hops) {
      const double usual = parts_.clean.own[op];
      const double least = quickest[units.of_op[op]];
      parts_.contention[op] = std::clamp(in_turn[op] * (least > usual ? usual / least : 1) - usual,
                                         0.0, most_rivals * usual);
    }
  }

  /// By unit: what the micro-batch's passes have in common, on all the workers of its replica.
  [[nodiscard]] std::vector<double> sequence_lengths(std::span<const Unit> passes) const {
    constexpr double deviations = 4 * 1.4826;  // of a normal distribution, in median distances
    const auto replica_of = [&](const Unit& unit) {
      return job_.workers[op_of(unit).worker].dp_rank;
    };
    std::vector<double> lengths = medians_by(
        passes,
        [&](const Unit& unit) {
          return hash_of(op_of(unit).step, replica_of(unit), unit.micro_batch);
        },
        [&](std::size_t at) { return passes[at].seconds / passes[at].usual; });
    const double micro_batches = std::ranges::max(passes, {}, &Unit::micro_batch).micro_batch + 1.0;
    const auto lasting = medians_by(
        passes, [&](const Unit& unit) { return hash_of(replica_of(unit), op_of(unit).step); },
        [&](std::size_t at) { return lengths[at]; });
    std::vector<double> distances;
    distances.reserve(lengths.size());
    for (const double length : lengths) distances.push_back(std::abs(length - 1));
    // Of two replicas one is half of all, so it is the scatter within each that counts.
    for (std::size_t at = 0; micro_batches > 2 && at < lengths.size(); ++at)
      distances[at] = 1.5 * std::abs(lengths[at] / lasting[at] - 1);
    const double by_chance = deviations * median_of(distances) / std::sqrt(micro_batches);
    // A replica that is slow throughout has slow workers, and no long sequences.
    for (std::size_t at = 0; at < lengths.size(); ++at) {
      if (lasting[at] - 1 > by_chance) lengths[at] /= lasting[at];
    }
    return lengths;
  }

  /// One slow node may hold most of a stage. Its usual time is then that of the quick quarter.
  void look_past_slow_majorities(std::span<Unit> units) const {
    const auto typical = medians_by(
        units, [&](const Unit& unit) { return hash_of(unit.peers, op_of(unit).worker); },
        [&](std::size_t at) { return units[at].seconds; });
    std::unordered_map<std::uint64_t, std::vector<double>> by_peers;
    for (std::size_t at = 0; at < units.size(); ++at)
      by_peers[units[at].peers].push_back(typical[at]);
    std::unordered_map<std::uint64_t, double> quick;
    for (auto& [peers, times] : by_peers) {
      std::ranges::sort(times);
      const double quartile = times[(times.size() - 1) / 4];
      if (times[(times.size() - 1) / 2] > beyond_noise * beyond_noise * quartile)
        quick[peers] = quartile;
    }
    for (Unit& unit : units)
      unit.usual = quick.contains(unit.peers) ? quick[unit.peers] : unit.usual;
  }

  void level_compute() {
    Units units = units_of(graph_, recorded_.own, true, [&](std::uint32_t op) {
      return job_.computes(op) ? std::optional{0} : std::nullopt;
    });
    look_past_slow_majorities(units.all);
    std::vector<double> lengths(units.all.size(), 1);
    const std::vector<double> slowed = find_slowness(units.all, lengths);
    struct Sums {
      double seconds = 0;
      double usual = 0;
      double units = 0;
    };
    std::vector<Sums> by_kind(job_.kinds.size());
    for (const Unit& unit : units.all) {
      Sums& sums = by_kind[op_of(unit).kind];
      sums = {sums.seconds + unit.seconds, sums.usual + unit.usual, sums.units + 1};
    }
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      if (!job_.computes(op)) continue;

      const Unit& unit = units.all[units.of_op[op]];
      const Sums& sums = by_kind[job_.ops[op].kind];
      const auto share = [&](double total) { return units.share(op, recorded_.own[op], total); };
      parts_.ideal.own[op] = share(sums.seconds / sums.units);
      parts_.clean.own[op] = share(sums.usual / sums.units);
      if (sums.usual > 0) parts_.stage[op] = unit.usual * sums.units / sums.usual;
      parts_.sequence[op] = lengths[units.of_op[op]];
      parts_.slowed[op] = slowed[units.of_op[op]];
      const double expected = unit.usual * parts_.sequence[op] * parts_.slowed[op];
      if (unit.seconds > expected * (unit.micro_batch < 0 ? 1.02 : beyond_noise))
        parts_.pause[op] = share(unit.seconds - expected);
    }
  }

  /// By unit. From the passes, or in a trace that marks none from the compute that takes longest.
  std::vector<double> find_slowness(std::span<const Unit> units, std::vector<double>& lengths) {
    std::vector<double> slowed(units.size(), 1);
    if (units.empty()) return slowed;
    const bool has_passes = std::ranges::max(units, {}, &Unit::micro_batch).micro_batch >= 0;
    const std::uint32_t longest = op_of(std::ranges::max(units, {}, &Unit::usual)).kind;
    std::vector<Unit> telling;
    std::vector<std::size_t> places;
    for (std::size_t at = 0; at < units.size(); ++at) {
      if (units[at].usual <= 0 ||
          (has_passes ? units[at].micro_batch < 0 : op_of(units[at]).kind != longest))
        continue;
      telling.push_back(units[at]);
      places.push_back(at);
    }
    if (telling.empty()) return slowed;
    const std::vector<double> found =
        has_passes ? sequence_lengths(telling) : std::vector(telling.size(), 1.0);
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::size_t>>
        series;  // by worker and kind
    for (std::size_t at = 0; at < telling.size(); ++at) {
      lengths[places[at]] = found[at];
      slowed[places[at]] = found[at] > 0 ? telling[at].seconds / telling[at].usual / found[at] : 1;
      series[{op_of(telling[at]).worker, op_of(telling[at]).kind}].push_back(places[at]);
    }
    for (const auto& [key, in_order] : series) drop_spikes(in_order, slowed);
    std::map<std::uint32_t, std::map<std::int64_t, std::pair<double, double>>>
        sums;  // by worker and step
    const auto typical = medians_by(
        telling,
        [&](const Unit& unit) {
          return hash_of(op_of(unit).worker, op_of(unit).step, op_of(unit).kind);
        },
        [&](std::size_t at) { return slowed[places[at]]; });
    for (std::size_t at = 0; at < telling.size(); ++at) {
      auto& [own, usual] = sums[op_of(telling[at]).worker][op_of(telling[at]).step];
      own += typical[at] * telling[at].usual;
      usual += telling[at].usual;
    }
    for (const auto& [worker, by_step] : sums) parts_.slowness[worker] = slowness_of(by_step);
    // Its other compute is slow by about as much as its passes are.
    for (std::size_t at = 0; at < units.size(); ++at) {
      const auto [own, usual] = sums[op_of(units[at]).worker][op_of(units[at]).step];
      if (usual <= 0 || std::ranges::binary_search(places, at)) continue;
      const double most = own / usual * (own > usual * beyond_noise ? beyond_noise : 1);
      slowed[at] =
          std::max(std::min(units[at].seconds / std::max(units[at].usual, 1e-12), most), 1.0);
    }
    return slowed;
  }

  const JobGraph& graph_;
  const RecordedJob& job_;
  const OpTimes& recorded_;
  Decomposition parts_;
  bool has_implied_hops_ = std::ranges::any_of(job_.kinds, &OpKind::is_implied);
};

}  // namespace

Decomposition decompose(const JobGraph& graph) { return Decomposer{graph}.decompose(); }

}  // namespace collsim
