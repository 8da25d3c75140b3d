#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "api/sweeps/communicator.hpp"

namespace collsim {

/// The processes that share a sweep: this one alone, or all that `mpirun` or `srun` started. Rank 0
/// hands out tasks, one at a time, to every thread of the others.
class WorkerPool {
 public:
  struct Task {
    std::int64_t number = 0;
    std::string text;  // never empty
  };
  using NextTask = std::function<std::optional<Task>()>;
  using TakeAnswer = std::function<void(std::int64_t number, const std::string& answer)>;

  /// Null for this process alone.
  explicit WorkerPool(std::unique_ptr<Communicator> communicator);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  /// Parts from the others, however the work ended.
  ~WorkerPool();

  [[nodiscard]] bool leads() const { return !communicator_ || communicator_->rank() == 0; }

  /// On rank 0: returns once the others have left, which they do when `next` has no more.
  void hand_out(const NextTask& next, const TakeAnswer& take);
  /// On any other: answers tasks until there are none.
  void serve(int threads, const std::function<std::string(const std::string&)>& answer);

 private:
  std::unique_ptr<Communicator> communicator_;
  int serving_ = 0;  // the other ranks that have not left
};

}  // namespace collsim
