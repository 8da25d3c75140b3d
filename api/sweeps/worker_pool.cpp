#include "api/sweeps/worker_pool.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "api/sweeps/model_version.hpp"
#include "configs/document/diagnostic.hpp"
#include "sim/studies/common/parallel.hpp"

namespace collsim {
namespace {

/// A rank's last message comes from here, and those of its threads from the boxes above.
constexpr int farewell_box = 0;

}  // namespace

WorkerPool::WorkerPool(std::unique_ptr<Communicator> communicator)
    : communicator_{std::move(communicator)},
      serving_{communicator_ ? communicator_->ranks() - 1 : 0} {}

WorkerPool::~WorkerPool() {
  if (!leads()) {
    communicator_->send({0, farewell_box}, {});
    return;
  }
  while (serving_ > 0) {
    const auto sender = communicator_->receive({Communicator::any, Communicator::any}).sender;
    if (sender.box == farewell_box) {
      --serving_;
    } else {
      communicator_->send(sender, {});
    }
  }
}

void WorkerPool::hand_out(const NextTask& next, const TakeAnswer& take) {
  std::map<std::pair<int, int>, std::int64_t> working_on;
  while (serving_ > 0) {
    const auto [sender, text] = communicator_->receive({Communicator::any, Communicator::any});
    if (sender.box == farewell_box) {
      --serving_;
      continue;
    }
    Task task;
    try {
      if (const auto done = working_on.extract({sender.rank, sender.box})) {
        take(done.mapped(), text);
      } else if (text != model_version()) {
        throw BadInput{{},
                       fmt::format("rank {} runs another version of collsim", sender.rank),
                       "put the same build on every machine"};
      }
      task = next().value_or(Task{});
    } catch (...) {
      communicator_->send(sender, {});
      throw;
    }
    if (!task.text.empty()) working_on[{sender.rank, sender.box}] = task.number;
    communicator_->send(sender, task.text);
  }
}

void WorkerPool::serve(int threads, const std::function<std::string(const std::string&)>& answer) {
  for_each_in_parallel(threads, threads, [&] {
    return [&](std::int64_t thread) {
      const Communicator::Address leader{0, farewell_box + 1 + static_cast<int>(thread)};
      communicator_->send(leader, model_version());
      for (std::string task; !(task = communicator_->receive(leader).text).empty();) {
        communicator_->send(leader, answer(task));
      }
    };
  });
}

}  // namespace collsim
