#include "sim/studies/replay/remedies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace collsim {
namespace {

class Rearranger {
 public:
  Rearranger(const JobGraph& graph, const Causes& causes, const Cause& slow)
      : graph_{graph},
        job_{graph.job()},
        times_{causes.explained},
        slow_{slow},
        culprit_{job_.workers[slow.workers.front()]},
        work_(job_.workers.size()) {
    std::size_t forwards = 0;
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      const RecordedOp& one = job_.ops[op];
      if (job_.computes(op)) work_[one.worker] += times_.own[op];
      micro_batches_ = std::max(micro_batches_, one.micro_batch + 1);
      const OpKind& kind = job_.kinds[one.kind];
      forwards += kind.is_pass() && kind.direction == OpKind::Direction::forward ? 1 : 0;
    }
    if (micro_batches_ == 0) micro_batches_ = forwards / job_.workers.size() / job_.steps.size();
  }

  std::vector<Remedy> all() && {
    if (graph_.grid().stages.count() > 1) {
      move_layers();
      reorder_ranks();
    }
    if (graph_.grid().replicas.count() > 1) shift_micro_batches();
    return std::move(remedies_);
  }

 private:
  /// With each worker's passes, and the calls within them, longer by its factor.
  template <class FactorOf>
  [[nodiscard]] Seconds saved_by(OpTimes times, const FactorOf& factor_of) const {
    using enum OpKind::Scope;
    for (std::uint32_t op = 0; op < job_.ops.size(); ++op) {
      const OpKind& kind = job_.kinds[job_.ops[op].kind];
      const bool is_of_pass = kind.scope == tensor || kind.scope == worker ||
                              (job_.computes(op) && kind.name != "optimizer");
      if (is_of_pass) times.own[op] *= factor_of(job_.workers[job_.ops[op].worker]);
    }
    return step_ - graph_.replay(times).mean_step();
  }

  /// By stage: the work of its slowest worker.
  [[nodiscard]] std::map<std::int64_t, double> paces() const {
    std::map<std::int64_t, double> paces;
    for (std::size_t at = 0; at < work_.size(); ++at) {
      double& pace = paces[job_.workers[at].stage];
      pace = std::max({pace, work_[at], 1e-12});
    }
    return paces;
  }

  // All stages then take the harmonic mean of their times.
  void move_layers() {
    const auto by_stage = paces();
    double rate = 0;
    for (const auto& [stage, pace] : by_stage) rate += 1 / pace / by_stage.size();
    const auto factor_of = [&](const RecordedWorker& worker) {
      return 1 / rate / by_stage.at(worker.stage);
    };
    if (factor_of(culprit_) >= 1) return;
    remedies_.push_back({fmt::format("Move {:.0f}% of the layers of stage {} to the other stages",
                                     100 * (1 - factor_of(culprit_)), culprit_.stage),
                         saved_by(times_, factor_of)});
  }

  void reorder_ranks() {
    const auto by_stage = paces();
    const std::int64_t lightest =
        std::ranges::min_element(by_stage, {}, [](auto& one) { return one.second; })->first;
    OpTimes mended = times_;
    slow_.take_from(mended);
    if (lightest == culprit_.stage || !slow_.steps.empty()) return;
    remedies_.push_back(
        {fmt::format(
             "Reorder the ranks so that the slow GPUs serve stage {}, which has the least work",
             lightest),
         saved_by(std::move(mended), [&](const RecordedWorker& worker) {
           return worker.stage == lightest ? slow_.factor : 1;
         })});
  }

  // The others take turns to make up for them.
  void shift_micro_batches() {
    const double others = graph_.grid().replicas.count() - 1.0;
    const int fewer = std::max<int>(
        std::lround(micro_batches_ * (1 - (others + 1) / (others * slow_.factor + 1))), 1);
    if (fewer >= micro_batches_) return;
    const auto factor_of = [&](const RecordedWorker& worker) {
      return 1 + (worker.dp_rank == culprit_.dp_rank ? -fewer : std::ceil(fewer / others)) /
                     micro_batches_;
    };
    remedies_.push_back({fmt::format("Give {} of the {} micro-batches of replica {} to the others",
                                     fewer, micro_batches_, culprit_.dp_rank),
                         saved_by(times_, factor_of)});
  }

  const JobGraph& graph_;
  const RecordedJob& job_;
  const OpTimes& times_;
  const Cause& slow_;
  const RecordedWorker& culprit_;
  Seconds step_ = graph_.replay(times_).mean_step();
  std::vector<double> work_;  // by worker
  int micro_batches_ = 0;
  std::vector<Remedy> remedies_;
};

}  // namespace

std::vector<Remedy> rearrangements(const JobGraph& graph, const Causes& causes) {
  const auto slow = std::ranges::find_if(causes.all, [](const Cause& cause) {
    return cause.kind == Cause::Kind::slow && !cause.workers.empty();
  });
  return slow == causes.all.end() ? std::vector<Remedy>{} : Rearranger{graph, causes, *slow}.all();
}

// By time t, a job that carries on has done t / step, and one that restarts (t - restart) / (step -
// saves).
std::vector<Remedy> ranked(std::vector<Remedy> remedies, Seconds step, Seconds restart) {
  constexpr double least_share = 0.005;
  std::erase_if(remedies, [&](const Remedy& one) { return !(one.saves > least_share * step); });
  for (Remedy& one : remedies) one.pays_after = restart * (step / one.saves);
  std::ranges::stable_sort(remedies, std::greater{}, &Remedy::saves);
  remedies.push_back({"Carry on"});
  return remedies;
}

}  // namespace collsim
