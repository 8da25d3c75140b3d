// Trying every part would take thousands of runs. Instead each family of parts tries its most
// promising few. What its best try leaves unexplained points at the next few: a fault put in the
// wrong place cancels the pattern that all places share, and leaves the right one standing out.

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
constexpr int most_rounds = 8;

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
    for (Trail& trail : trails_) follow(trail, base_.residual, 1);
    for (Trail& trail : trails_) {
      if (reaches(*trail.best) && !is_settled()) follow(trail, base_.residual, tries_a_round - 1);
    }
    for (int round = 0; round < most_rounds; ++round) {
      const bool was_settled = is_settled();
      for (Trail& trail : trails_) {
        if (!is_warm(trail, round)) continue;
        const bool afresh = !was_settled && round % 3 == 2;
        follow(trail, afresh ? base_.residual : Profile{trail.best->residual}, tries_a_round);
      }
      if (was_settled) break;
    }
    if (!is_settled()) try_other_kinds();
    return std::move(*this).lineup();
  }

 private:
  struct Trail {
    const Family* family = nullptr;
    std::vector<bool> tried;
    std::optional<Account> best;
  };

  [[nodiscard]] const Account& best() const {
    return *std::ranges::min_element(accounts_, {}, &Account::misfit);
  }
  [[nodiscard]] double target() const { return replica_.observed().highest(); }
  [[nodiscard]] bool is_settled() const { return best().misfit <= 2 * noise_; }
  /// Whether the fault can cost as much as was seen.
  [[nodiscard]] bool reaches(const Account& account) const {
    return account.time - base_.time > (target() - base_.time) / 2;
  }

  /// Families that lag are given up as the rounds go by.
  [[nodiscard]] bool is_warm(const Trail& trail, int round) const {
    if (is_settled()) return trail.best->misfit <= 2 * noise_;
    const auto ahead = std::ranges::count_if(
        trails_, [&](const Trail& other) { return other.best->misfit < trail.best->misfit; });
    return ahead < (round < 2 ? 4 : 2) && (ahead == 0 || reaches(*trail.best));
  }

  [[nodiscard]] Hunch with_first_guess(Hunch hunch) const {
    const double excess = target() - base_.time;
    hunch.severity = hunch.adds_time() ? excess : excess / std::max(base_.time, excess / 100);
    return hunch;
  }

  std::vector<Account> fit_all(std::span<const Hunch> hunches, double precision) const {
    std::vector<Account> accounts(hunches.size());
    for_each_in_parallel(std::ssize(hunches), replica_.options().threads, [&] {
      return [&](std::int64_t at) { accounts[at] = replica_.fit(base_, hunches[at], precision); };
    });
    return accounts;
  }

  void follow(Trail& trail, const Profile& residual, std::size_t tries) {
    std::vector<Hunch> hunches;
    for (const std::size_t site : by_promise(*trail.family, residual)) {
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

  Lineup lineup() && {
    std::ranges::stable_sort(accounts_, {}, &Account::misfit);
    // Two fits differ only by more than four deviations of one rank's noise.
    const double ranks = replica_.observed().seen().size();
    const double alike = std::max(best().misfit, noise_) * std::sqrt(1.1 + 16 / ranks);
    Lineup lineup;
    const auto is_listed = [&](const Hunch& hunch) {
      return std::ranges::any_of(lineup.accounts, [&](const Account& listed) {
        return listed.hunches.back().kind == hunch.kind && listed.hunches.back().part == hunch.part;
      });
    };
    for (Account& account : accounts_) {
      if (account.misfit > alike || is_listed(account.hunches.back())) continue;
      lineup.accounts.push_back(std::move(account));
    }
    for (const Trail& trail : trails_) {
      const auto listed = std::ranges::count_if(*trail.family, is_listed, &Site::hunch);
      lineup.is_open |=
          std::cmp_greater(listed, tries_a_round) && std::ranges::count(trail.tried, false) > 0;
    }
    Account& first = lineup.accounts.front();
    first = replica_.fit(base_, first.hunches.back(), fine_precision);
    return lineup;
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
