#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

#include "api/sweeps/checked_grid.hpp"
#include "api/sweeps/worker_pool.hpp"
#include "reports/sweeps/result_store.hpp"

namespace collsim {

/// The points of a checked grid that have no figures yet. Equal points run once.
class Backlog {
 public:
  /// Takes what `store` knows, if there is one, and records the refusals there.
  Backlog(CheckedGrid& grid, ResultStore* store);

  /// How many points the store has answered.
  [[nodiscard]] std::int64_t reused() const { return reused_; }

  /// Runs them on this process's threads and the pool's, and stores each as it ends.
  void work_off(PointRunner& runner, WorkerPool& pool);

 private:
  using Twins = std::vector<std::size_t>;

  [[nodiscard]] std::optional<std::int64_t> next_task();
  [[nodiscard]] const Document& document_of(std::int64_t task) const;
  void record(const Twins& points, const Figures& figures);
  void finish(std::int64_t task, const Figures& figures);
  void work_here(PointRunner& runner, int threads);
  void work_elsewhere(WorkerPool& pool, const RunOptions& options);

  CheckedGrid& grid_;
  ResultStore* store_;
  std::vector<Twins> tasks_;
  std::int64_t reused_ = 0;
  std::atomic<std::int64_t> started_ = 0;
  std::mutex guard_;
  std::int64_t finished_ = 0;
};

/// What a rank other than 0 does: it reads no file, and writes none.
void serve_points(PointRunner& runner, WorkerPool& pool);

/// Reads and runs some of a grid's points.
using RunPoints = std::function<SweepReport(std::span<const std::int64_t>)>;

/// Runs every point. Under a goal, a range that asks for it is bisected instead, and the report has
/// only the points that were tried.
SweepReport run_in_rounds(const Grid& grid, const std::optional<Goal>& goal, const RunPoints& run);

}  // namespace collsim
