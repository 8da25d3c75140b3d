#include "api/sweeps/backlog.hpp"

#include <algorithm>
#include <map>

#include "reports/sweeps/figures_record.hpp"
#include "sim/engine/meter.hpp"
#include "sim/studies/common/parallel.hpp"

namespace collsim {

Backlog::Backlog(CheckedGrid& grid, ResultStore* store, const Reply& reply)
    : grid_{grid}, store_{store}, reply_{reply} {
  std::map<std::string_view, std::size_t> task_by_key;
  for (const auto number : grid.by_cluster) {
    const CheckedPoint& point = grid.points[number];
    Figures& figures = grid.report.designs[number].figures;
    auto known = store == nullptr ? std::nullopt : store->find(point.key);
    // A refusal is never reused: a flag may have lifted the limit that caused it.
    if (known && known->status == Figures::Status::refused) known.reset();
    if (point.problem) {
      if (!known) record({number}, figures);
    } else if (known) {
      figures = *known;
      ++reused_;
    } else {
      figures = Figures::failure(Figures::Status::unfinished, std::string{not_run});
      const auto [task, is_new] = task_by_key.try_emplace(point.key, tasks_.size());
      (is_new ? tasks_.emplace_back() : tasks_[task->second]).push_back(number);
    }
  }
}

void Backlog::work_off(PointRunner& runner, WorkerPool& pool) {
  if (tasks_.empty()) return;
  const int threads = runner.options.threads;
  const auto workers = static_cast<int>(std::min<std::int64_t>(threads, std::ssize(tasks_)));
  // One more thread looks after the other ranks, and mostly sleeps.
  for_each_in_parallel(workers + 1, workers + 1, [&] {
    return [&](std::int64_t thread) {
      try {
        if (thread < workers) return work_here(runner, threads / workers);
        work_elsewhere(pool, runner.options);
      } catch (...) {
        started_ = std::ssize(tasks_);
        throw;
      }
    };
  });
  if (finished_ < std::ssize(tasks_)) throw Unfinished{"a rank left before its points were done"};
}

std::optional<std::int64_t> Backlog::next_task() {
  const auto task = started_++;
  if (task >= std::ssize(tasks_)) return std::nullopt;
  reply_.turn_to(settings_text(grid_.report, tasks_[task].front()));
  return task;
}

const Document& Backlog::document_of(std::int64_t task) const {
  return *grid_.points[tasks_[task].front()].document;
}

void Backlog::record(const Twins& points, const Figures& figures) {
  for (const auto number : points) grid_.report.designs[number].figures = figures;
  if (store_ == nullptr) return;
  store_->put(grid_.points[points.front()].key,
              json_line(settings_json(grid_.report, points.front())), figures);
}

void Backlog::finish(std::int64_t task, const Figures& figures) {
  const std::scoped_lock lock{guard_};
  record(tasks_[task], figures);
  ++finished_;
}

void Backlog::work_here(PointRunner& runner, int threads) {
  while (const auto task = next_task()) {
    finish(*task,
           runner.run(document_of(*task), runner.options.fidelity, threads, 1.0 / tasks_.size()));
  }
}

// A task is the study's model, in one byte, and then the point's scenario.
void Backlog::work_elsewhere(WorkerPool& pool, const RunOptions& options) {
  const Meter meter = options.meter.part(1.0 / tasks_.size());
  pool.hand_out(
      [&]() -> std::optional<WorkerPool::Task> {
        const auto task = next_task();
        if (!task) return std::nullopt;
        return WorkerPool::Task{
            *task, static_cast<char>(options.fidelity) + resolved_scenario(document_of(*task))};
      },
      [&](std::int64_t task, const std::string& answer) {
        finish(task, from_record(answer).value());
        meter.advance(1);
      });
}

void serve_points(PointRunner& runner, WorkerPool& pool) {
  pool.serve(runner.options.threads, [&](const std::string& task) {
    const auto model = static_cast<Fidelity>(task.front());
    return to_record(runner.run(Document::parse(task.substr(1), "a point"), model, 1, 0));
  });
}

}  // namespace collsim
