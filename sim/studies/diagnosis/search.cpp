// Trying every part would take thousands of runs. Instead each family of parts tries its most
// promising few. What its best try leaves unexplained points at the next few: a fault put in the
// wrong place cancels the pattern that all places share, and leaves the right one standing out.
// Where that fails, as under NCCL's trees, the rail and the node are sought one at a time: each
// leaves its own mark on the pattern, whatever the other is.

#include "sim/studies/diagnosis/search.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "sim/studies/parallel.hpp"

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
  FaultSearch(const Replica& replica, const Account& base, std::span<const Family> families,
              double noise)
      : replica_{replica}, base_{base}, noise_{noise} {
    for (const Family& family : families) {
      trails_.push_back({&family, std::vector<bool>(family.size())});
    }
  }

  Lineup run() && {
    for (Trail& trail : trails_) follow(trail, by_promise(*trail.family, base_.residual), 1);
    for (Trail& trail : trails_) {
      if (is_settled() || !reaches(*trail.best)) continue;
      follow(trail, by_promise(*trail.family, base_.residual), tries_a_round - 1);
    }
    for (int round = 0; round < most_rounds && !is_settled(); ++round) {
      put_warmest_first();
      // Families that lag are given up as the rounds go by.
      const std::size_t warm = std::max(1, 3 - round / 2);
      for (Trail& trail : std::span{trails_}.first(std::min(warm, trails_.size()))) {
        if (!is_settled() && reaches(*trail.best)) press_on(trail, round);
      }
    }
    if (!is_settled()) try_other_kinds();
    comb();
    bool is_open = false;
    for (Trail& trail : trails_) {
      is_open |= has_endless_twins(trail, true) || has_endless_twins(trail, false);
    }
    is_open |=
        !is_settled() && !is_convincing() && std::ranges::any_of(trails_, &Trail::has_untried);
    return {take_those_alike(), is_open};
  }

 private:
  struct Trail {
    const Family* family = nullptr;
    std::vector<bool> tried;
    std::optional<Account> best;

    [[nodiscard]] bool has_untried() const { return std::ranges::count(tried, false) > 0; }
    [[nodiscard]] const Site& best_site() const {
      return *std::ranges::find(*family, best->hunches.back().part,
                                [](const Site& site) { return site.hunch.part; });
    }
  };

  [[nodiscard]] const Account& best() const {
    return *std::ranges::min_element(accounts_, {}, &Account::misfit);
  }
  [[nodiscard]] double target() const { return replica_.observed().highest(); }
  [[nodiscard]] bool is_settled() const { return best().misfit <= 2 * noise_; }
  /// Whether so little of the pattern is left that no other part could do much better.
  [[nodiscard]] bool is_convincing() const {
    return best().misfit <= std::max(1.25 * noise_, base_.residual.scatter() / 10);
  }
  /// Two fits differ only by more than four deviations of one rank's noise, and by more than
  /// their rough severities leave of the pattern.
  [[nodiscard]] double alike_misfit() const {
    const auto ranks = static_cast<double>(replica_.observed().seen().size());
    return std::hypot(std::max(best().misfit, noise_) * std::sqrt(1.1 + 16 / ranks),
                      rough_precision * base_.residual.scatter());
  }
  /// Whether the fault can cost as much as was seen.
  [[nodiscard]] bool reaches(const Account& account) const {
    return account.time - base_.time > (target() - base_.time) / 2;
  }

  [[nodiscard]] Hunch with_first_guess(Hunch hunch) const {
    const double excess = target() - base_.time;
    hunch.severity = hunch.adds_time() ? excess : excess / std::max(base_.time, excess / 100);
    return hunch;
  }

  [[nodiscard]] std::vector<Account> fit_all(std::span<const Hunch> hunches,
                                             double precision) const {
    std::vector<Account> accounts(hunches.size());
    for_each_in_parallel(std::ssize(hunches), replica_.options().threads, [&] {
      return [&](std::int64_t at) { accounts[at] = replica_.fit(base_, hunches[at], precision); };
    });
    return accounts;
  }

  /// Tries the first of `sites` that are new.
  void follow(Trail& trail, const std::vector<std::size_t>& sites, std::size_t tries) {
    std::vector<Hunch> hunches;
    for (const std::size_t site : sites) {
      if (trail.tried[site] || hunches.size() == tries) continue;
      trail.tried[site] = true;
      hunches.push_back(with_first_guess((*trail.family)[site].hunch));
      if (trail.best && reaches(*trail.best)) {
        hunches.back().severity = trail.best->hunches.back().severity;
      }
    }
    for (Account& account : fit_all(hunches, rough_precision)) {
      if (!trail.best || account.misfit < trail.best->misfit) trail.best = account;
      accounts_.push_back(std::move(account));
    }
  }

  void put_warmest_first() {
    std::ranges::stable_sort(trails_, {}, [](const Trail& trail) { return trail.best->misfit; });
  }

  void press_on(Trail& trail, int round) {
    const Family& family = *trail.family;
    follow(trail, by_promise(family, round % 3 == 2 ? base_.residual : trail.best->residual),
           tries_a_round);
    if (is_settled()) return;
    follow(trail, neighbours_by_promise(family, trail.best_site(), trail.best->residual), 2);
    if (!is_settled()) follow(trail, by_likeness(family, trail.best_site(), base_.residual), 1);
  }

  /// Tries the other rails of each family's best node, and then other nodes on its best rail.
  void comb() {
    const auto along = [&](Trail& trail, std::int64_t RailSlot::* coordinate, std::size_t tries) {
      const Site& site = trail.best_site();
      if (is_convincing() || !reaches(*trail.best) || site.hunch.adds_time()) return;
      const Family& family = *trail.family;
      follow(trail, sharing(coordinate, family, site, by_promise(family, trail.best->residual)),
             tries);
    };
    for (int round = 0; round < most_rounds_of_nodes; ++round) {
      put_warmest_first();
      for (Trail& trail : trails_) {
        if (trail.best_site().seat.node < 0) continue;
        along(trail, &RailSlot::node, most_rails);
        along(trail, &RailSlot::rail, nodes_a_round);
      }
    }
  }

  /// Symmetry makes parts look the same, as the leaves of a tree do. Tries such twins of a good fit
  /// for as long as they fit too, and says whether they outlasted the search.
  bool has_endless_twins(Trail& trail, bool on_its_rail) {
    for (int round = 0; round < most_rounds; ++round) {
      if (trail.best->misfit > alike_misfit()) return false;
      const auto known = std::ssize(accounts_);
      auto twins = by_likeness(*trail.family, trail.best_site(), base_.residual);
      if (on_its_rail) twins = sharing(&RailSlot::rail, *trail.family, trail.best_site(), twins);
      follow(trail, twins, twins_a_round);
      const auto fits = [most = alike_misfit()](const Account& twin) {
        return twin.misfit <= most;
      };
      if (std::none_of(accounts_.begin() + known, accounts_.end(), fits)) return false;
    }
    return trail.has_untried();
  }

  /// The likeliest cable may be slow one way only, or in latency, or its whole switch may be.
  void try_other_kinds() {
    using enum Hunch::Kind;
    const Cluster& cluster = *replica_.scenario().cluster;
    std::ranges::stable_sort(accounts_, {}, &Account::misfit);
    std::vector<Hunch> hunches;
    int cables = 0;
    for (const Account& account : accounts_) {
      const Hunch& cable = account.hunches.back();
      if (cable.kind != slow_cable || cables++ >= 2) continue;
      hunches.push_back({slow_one_way, cable.part, cable.severity});
      hunches.push_back({slow_one_way, reverse(cable.part), cable.severity});
      hunches.push_back(with_first_guess({laggy_cable, cable.part}));
      for (const VertexId end : {cluster.source(cable.part), cluster.target(cable.part)}) {
        const bool is_switch =
            !cluster.is_gpu(end) && cluster.vertices[end].role != Role::shared_nic;
        if (is_switch) hunches.push_back({slow_switch, end, cable.severity});
      }
    }
    const double to_beat = best().misfit / 2;
    for (Account& account : fit_all(hunches, rough_precision)) {
      if (account.misfit < to_beat) accounts_.push_back(std::move(account));
    }
  }

  std::vector<Account> take_those_alike() {
    std::ranges::stable_sort(accounts_, {}, &Account::misfit);
    std::erase_if(accounts_,
                  [most = alike_misfit()](const Account& one) { return one.misfit > most; });
    accounts_.front() = replica_.fit(base_, accounts_.front().hunches.back(), fine_precision);
    return std::move(accounts_);
  }

  const Replica& replica_;
  const Account& base_;
  double noise_;
  std::vector<Trail> trails_;
  std::vector<Account> accounts_;
};

}  // namespace

Lineup search_for_fault(const Replica& replica, const Account& base,
                        std::span<const Family> families, double noise) {
  return families.empty() ? Lineup{} : FaultSearch{replica, base, families, noise}.run();
}

}  // namespace collsim
