#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace collsim {

/// Runs `work(index)` for every index below `count`, where each thread gets a `work` of its own
/// from `make_work()`. Of several exceptions, that of the lowest index is thrown, as on one thread.
template <class MakeWork>
void for_each_in_parallel(std::int64_t count, int threads, const MakeWork& make_work) {
  std::atomic<std::int64_t> next = 0;
  std::mutex guard;
  std::exception_ptr failure;
  std::int64_t failed_at = count;
  const auto serve = [&] {
    std::int64_t index = 0;
    try {
      auto work = make_work();
      while ((index = next++) < count) work(index);
    } catch (...) {
      next = count;
      const std::scoped_lock lock{guard};
      if (index < failed_at) failure = std::current_exception();
      failed_at = std::min(failed_at, index);
    }
  };
  {
    std::vector<std::jthread> others;
    for (int thread = 1; thread < std::min<std::int64_t>(threads, count); ++thread) {
      others.emplace_back(serve);
    }
    serve();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace collsim
