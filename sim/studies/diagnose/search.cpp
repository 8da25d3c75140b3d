// Trying every part would take thousands of runs. Instead each family of parts tries its most
// promising few. What its best try leaves unexplained points at the next few: a fault put in the
// wrong place cancels the pattern that all places share, and leaves the right one standing out.
// Where that fails, as under NCCL's trees, the rail and the node are sought one at a time: each
// leaves its own mark on the pattern, whatever the other is.

#include "sim/studies/diagnose/search.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "sim/studies/common/parallel.hpp"

namespace collsim {
namespace {

constexpr double rough_precision = 0.02;
constexpr double fine_precision = 0.002;
constexpr std::size_t tries_a_round = 3;
constexpr std::size_t twins_a_round = 5;
constexpr int most_rounds = 8;
constexpr std::size_t most_rails = 8;
constexpr std::size_t nodes_a_round = 4;
constexpr int most_rounds_of_nodes = 16;

class FaultSearch {
 public:
  FaultSearch(const ForwardModel& model, const FaultFit& base, std::span<const Family> families,
              double noise)
      : model_{model}, base_{base}, noise_{noise} {
    for (const Family& family : families) {
      searches_.push_back({&family, std::vector<bool>(family.size())});
    }
  }

  RankedFits run() && {
    for (FamilySearch& search : searches_)
      follow(search, by_promise(*search.family, base_.residual), 1);
    for (FamilySearch& search : searches_) {
      if (is_settled() || !reaches(*search.best)) continue;
      follow(search, by_promise(*search.family, base_.residual), tries_a_round - 1);
    }
    for (int round = 0; round < most_rounds && !is_settled(); ++round) {
      put_warmest_first();
      // Families that lag are given up as the rounds go by.
      const std::size_t warm = std::max(1, 3 - round / 2);
      for (FamilySearch& search : std::span{searches_}.first(std::min(warm, searches_.size()))) {
        if (!is_settled() && reaches(*search.best)) press_on(search, round);
      }
    }
    if (!is_settled()) try_other_kinds();
    comb();
    bool is_open = false;
    for (FamilySearch& search : searches_) {
      is_open |= has_endless_twins(search, true) || has_endless_twins(search, false);
    }
    const bool is_clear = is_settled() || is_convincing();
    std::vector<FaultFit> alike = take_those_alike();
    // Where the timings cannot tell some parts apart, nothing says that all such have been found.
    is_open |= (!is_clear || alike.size() > 1) &&
               std::ranges::any_of(searches_, &FamilySearch::has_untried);
    return {std::move(alike), is_open};
  }

 private:
  struct FamilySearch {
    const Family* family = nullptr;
    std::vector<bool> tried;
    std::optional<FaultFit> best;

    [[nodiscard]] bool has_untried() const { return std::ranges::count(tried, false) > 0; }
    [[nodiscard]] const Site& best_site() const {
      return *std::ranges::find(*family, best->hypotheses.back().part,
                                [](const Site& site) { return site.hypothesis.part; });
    }
  };

  [[nodiscard]] const FaultFit& best() const {
    return *std::ranges::min_element(fits_, {}, &FaultFit::misfit);
  }
  [[nodiscard]] double target() const { return model_.observed().highest(); }
  [[nodiscard]] bool is_settled() const { return best().misfit <= 2 * noise_; }
  /// Whether so little of the pattern is left that no other part could do much better.
  [[nodiscard]] bool is_convincing() const {
    return best().misfit <= std::max(1.25 * noise_, base_.residual.scatter() / 10);
  }
  /// Two fits differ only by more than four deviations of one rank's noise, and by more than
  /// their rough severities leave of the pattern.
  [[nodiscard]] double alike_misfit() const {
    const auto ranks = static_cast<double>(model_.observed().seen().size());
    return std::hypot(std::max(best().misfit, noise_) * std::sqrt(1.1 + 16 / ranks),
                      rough_precision * base_.residual.scatter());
  }
  /// Whether the fault can cost as much as was seen.
  [[nodiscard]] bool reaches(const FaultFit& fitted) const {
    return fitted.time - base_.time > (target() - base_.time) / 2;
  }

  [[nodiscard]] FaultHypothesis with_first_guess(FaultHypothesis hypothesis) const {
    const double excess = target() - base_.time;
    hypothesis.severity =
        hypothesis.adds_time() ? excess : excess / std::max(base_.time, excess / 100);
    return hypothesis;
  }

  [[nodiscard]] std::vector<FaultFit> fit_all(std::span<const FaultHypothesis> hypotheses,
                                              double precision) const {
    std::vector<FaultFit> best_first(hypotheses.size());
    for_each_in_parallel(std::ssize(hypotheses), model_.options().threads, [&] {
      return
          [&](std::int64_t at) { best_first[at] = model_.fit(base_, hypotheses[at], precision); };
    });
    return best_first;
  }

  /// Tries the first of `sites` that are new.
  void follow(FamilySearch& search, const std::vector<std::size_t>& sites, std::size_t tries) {
    std::vector<FaultHypothesis> hypotheses;
    for (const std::size_t site : sites) {
      if (search.tried[site] || hypotheses.size() == tries) continue;
      search.tried[site] = true;
      hypotheses.push_back(with_first_guess((*search.family)[site].hypothesis));
      if (search.best && reaches(*search.best)) {
        hypotheses.back().severity = search.best->hypotheses.back().severity;
      }
    }
    for (FaultFit& fitted : fit_all(hypotheses, rough_precision)) {
      if (!search.best || fitted.misfit < search.best->misfit) search.best = fitted;
      fits_.push_back(std::move(fitted));
    }
  }

  void put_warmest_first() {
    std::ranges::stable_sort(searches_, {},
                             [](const FamilySearch& search) { return search.best.value().misfit; });
  }

  void press_on(FamilySearch& search, int round) {
    const Family& family = *search.family;
    follow(search, by_promise(family, round % 3 == 2 ? base_.residual : search.best->residual),
           tries_a_round);
    if (is_settled()) return;
    follow(search, neighbours_by_promise(family, search.best_site(), search.best->residual), 2);
    if (!is_settled()) follow(search, by_likeness(family, search.best_site(), base_.residual), 1);
  }

  /// Tries the other rails of each family's best node, and then other nodes on its best rail.
  void comb() {
    const auto along = [&](FamilySearch& search, std::int64_t RailSlot::* coordinate,
                           std::size_t tries) {
      const Site& site = search.best_site();
      if (is_convincing() || !reaches(*search.best) || site.hypothesis.adds_time()) return;
      const Family& family = *search.family;
      follow(search, sharing(coordinate, family, site, by_promise(family, search.best->residual)),
             tries);
    };
    for (int round = 0; round < most_rounds_of_nodes; ++round) {
      put_warmest_first();
      for (FamilySearch& search : searches_) {
        if (search.best_site().slot.node < 0) continue;
        along(search, &RailSlot::node, most_rails);
        along(search, &RailSlot::rail, nodes_a_round);
      }
    }
  }

  /// Symmetry makes parts look the same, as the leaves of a tree do. Tries such twins of a good fit
  /// for as long as they fit too, and says whether they outlasted the search.
  bool has_endless_twins(FamilySearch& search, bool on_its_rail) {
    for (int round = 0; round < most_rounds; ++round) {
      if (search.best->misfit > alike_misfit()) return false;
      const auto known = std::ssize(fits_);
      auto twins = by_likeness(*search.family, search.best_site(), base_.residual);
      if (on_its_rail) twins = sharing(&RailSlot::rail, *search.family, search.best_site(), twins);
      follow(search, twins, twins_a_round);
      const auto fits = [most = alike_misfit()](const FaultFit& twin) {
        return twin.misfit <= most;
      };
      if (std::none_of(fits_.begin() + known, fits_.end(), fits)) return false;
    }
    return search.has_untried();
  }

  /// The likeliest cable may be slow one way only, or in latency, or its whole switch may be.
  void try_other_kinds() {
    using enum FaultHypothesis::Kind;
    const Cluster& cluster = *model_.scenario().cluster;
    std::ranges::stable_sort(fits_, {}, &FaultFit::misfit);
    std::vector<FaultHypothesis> hypotheses;
    int cables = 0;
    for (const FaultFit& fitted : fits_) {
      const FaultHypothesis& cable = fitted.hypotheses.back();
      if (cable.kind != slow_cable || cables++ >= 2) continue;
      hypotheses.push_back({slow_one_way, cable.part, cable.severity});
      hypotheses.push_back({slow_one_way, reverse(cable.part), cable.severity});
      hypotheses.push_back(with_first_guess({laggy_cable, cable.part}));
      for (const VertexId end : {cluster.source(cable.part), cluster.target(cable.part)}) {
        const bool is_switch =
            !cluster.is_gpu(end) && cluster.vertices[end].role != Role::shared_nic;
        if (is_switch) hypotheses.push_back({slow_switch, end, cable.severity});
      }
    }
    const double to_beat = best().misfit / 2;
    for (FaultFit& fitted : fit_all(hypotheses, rough_precision)) {
      if (fitted.misfit < to_beat) fits_.push_back(std::move(fitted));
    }
  }

  std::vector<FaultFit> take_those_alike() {
    std::ranges::stable_sort(fits_, {}, &FaultFit::misfit);
    std::erase_if(fits_,
                  [most = alike_misfit()](const FaultFit& one) { return one.misfit > most; });
    fits_.front() = model_.fit(base_, fits_.front().hypotheses.back(), fine_precision);
    return std::move(fits_);
  }

  const ForwardModel& model_;
  const FaultFit& base_;
  double noise_;
  std::vector<FamilySearch> searches_;
  std::vector<FaultFit> fits_;
};

}  // namespace

RankedFits search_for_fault(const ForwardModel& model, const FaultFit& base,
                            std::span<const Family> families, double noise) {
  return families.empty() ? RankedFits{} : FaultSearch{model, base, families, noise}.run();
}

}  // namespace collsim
