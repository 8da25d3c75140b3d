#include "sim/studies/plan/range_search.hpp"

#include <algorithm>
#include <cmath>

namespace collsim {
namespace {

/// What the GPUs and their hosts add to the aim. Unlike the network's part, it grows with them.
double hosts_part(const Bill& bill, Aim aim) {
  double part = 0;
  for (const Ware ware : {Ware::gpu, Ware::node}) {
    const BillLine& line = bill.lines.at(std::size_t(ware));
    if (aim == Aim::cost) part += line.cost.count;
    if (aim == Aim::power) part += line.power.count;
  }
  return part;
}

class RangeSearch {
 public:
  RangeSearch(std::span<const std::int64_t> points, const Goal& goal)
      : unseen_{points}, goal_{goal} {}

  /// Works out the best cases of the next points that could come under `bar`. False if none is
  /// left.
  bool look_further(const DesignsOf& best_cases, double bar) {
    if (unseen_.empty() || (has_met_ && least_unseen_ > bar)) return false;
    // Only a bill can rule out points that were never read.
    const bool by_bill = goal_.minimize == Aim::cost || goal_.minimize == Aim::power;
    const auto batch =
        unseen_.first(by_bill ? std::min(batch_size_, unseen_.size()) : unseen_.size());
    unseen_ = unseen_.subspan(batch.size());
    batch_size_ *= 2;
    const std::vector<Design> designs = best_cases(batch);
    for (std::size_t at = 0; at < batch.size(); ++at) consider(batch[at], designs[at]);
    std::ranges::sort(open_, std::greater{});
    return true;
  }

  /// The most hopeful point that is still worth a run.
  std::optional<std::int64_t> next(double bar) {
    if (open_.empty() || (has_met_ && std::get<0>(open_.back().first) > bar)) return std::nullopt;
    const std::int64_t point = open_.back().second;
    open_.pop_back();
    return point;
  }

  void take(bool meets) {
    has_met_ = has_met_ || meets;
    has_run_ = true;
  }

  /// Where none was worth a run, the quickest shows why.
  [[nodiscard]] std::optional<std::int64_t> witness() const {
    return has_run_ ? std::nullopt : std::optional{quickest_.second};
  }

 private:
  void consider(std::int64_t point, const Design& best_case) {
    if (quickest_.first == HUGE_VAL) quickest_.second = point;
    if (!best_case.figures.done()) return;
    const Standing hope = standing(best_case, goal_);
    if (verdict_on(best_case, goal_).meets) open_.emplace_back(hope, point);
    if (std::get<1>(hope) <= quickest_.first) quickest_ = {std::get<1>(hope), point};
    const std::int64_t gpus = best_case.bill->count(Ware::gpu);
    const bool grows = gpus > std::exchange(last_gpus_, gpus);
    least_unseen_ = grows ? hosts_part(*best_case.bill, goal_.minimize) : 0;
  }

  std::span<const std::int64_t> unseen_;
  const Goal& goal_;
  std::size_t batch_size_ = 8;
  std::vector<std::pair<Standing, std::int64_t>> open_;  // most hopeful last
  std::pair<double, std::int64_t> quickest_{HUGE_VAL, 0};
  std::int64_t last_gpus_ = std::numeric_limits<std::int64_t>::max();
  double least_unseen_ = 0;
  bool has_run_ = false;
  bool has_met_ = false;
};

/// What a design must come under to win, to tie or to be the runner-up.
double bar_set_by(std::span<const Design> meeting, const Goal& goal) {
  constexpr double widest_tie = 1.05;
  const auto runner_up = make_plan(meeting, goal).lead.runner_up;
  if (!runner_up) return HUGE_VAL;
  return std::get<0>(standing(meeting[*runner_up], goal)) *
         (goal.minimize == Aim::time ? widest_tie : 1);
}

}  // namespace

void search_ranges(const std::vector<std::vector<std::int64_t>>& ranges, const Goal& goal,
                   const DesignsOf& best_cases, const DesignsOf& run) {
  std::vector<RangeSearch> searches;
  searches.reserve(ranges.size());
  for (const auto& range : ranges) searches.emplace_back(range, goal);
  std::vector<Design> meeting;
  while (true) {
    const double bar = bar_set_by(meeting, goal);
    std::vector<RangeSearch*> busy;
    std::vector<std::int64_t> points;
    for (RangeSearch& search : searches) {
      auto point = search.next(bar);
      while (!point && search.look_further(best_cases, bar)) point = search.next(bar);
      if (!point) point = search.witness();
      if (!point) continue;
      busy.push_back(&search);
      points.push_back(*point);
    }
    if (points.empty()) return;
    const std::vector<Design> designs = run(points);
    for (std::size_t at = 0; at < designs.size(); ++at) {
      const bool meets = verdict_on(designs[at], goal).meets;
      busy[at]->take(meets);
      if (meets) meeting.push_back(designs[at]);
    }
  }
}

}  // namespace collsim
