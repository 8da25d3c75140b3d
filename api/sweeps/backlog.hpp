#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "api/reply.hpp"
#include "api/sweeps/checked_grid.hpp"
#include "api/sweeps/worker_pool.hpp"
#include "reports/sweeps/result_store.hpp"

namespace collsim {

/// The reason of a point that is yet to end.
inline constexpr std::string_view not_run = "the sweep was stopped";

/// The points of a checked grid that have no figures yet. Equal points run once.
class Backlog {
 public:
  /// Takes what `store` knows, if there is one, and records the refusals there.
  Backlog(CheckedGrid& grid, ResultStore* store, const Reply& reply);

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
  const Reply& reply_;
  std::vector<Twins> tasks_;
  std::int64_t reused_ = 0;
  std::atomic<std::int64_t> started_ = 0;
  std::mutex guard_;
  std::int64_t finished_ = 0;
};

/// What a rank other than 0 does: it reads no file, and writes none.
void serve_points(PointRunner& runner, WorkerPool& pool);

}  // namespace collsim
