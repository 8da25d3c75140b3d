#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>

#include "api/sweeps/communicator.hpp"

namespace collsim {
namespace {

/// MPI's own handler ends the job on any error.
class MpiCommunicator : public Communicator {
 public:
  MpiCommunicator() {
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &thread_level_);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  }
  ~MpiCommunicator() override { MPI_Finalize(); }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int ranks() const override { return ranks_; }
  [[nodiscard]] bool allows_threads() const override {
    return thread_level_ >= MPI_THREAD_SERIALIZED;
  }

  void send(Address to, std::string_view text) override {
    MPI_Request request{};
    {
      const std::scoped_lock lock{guard_};
      MPI_Isend(text.data(), static_cast<int>(text.size()), MPI_CHAR, to.rank, to.box,
                MPI_COMM_WORLD, &request);
    }
    poll([&](int& sent) { MPI_Test(&request, &sent, MPI_STATUS_IGNORE); });
  }

  Message receive(Address from) override {
    Message message;
    MPI_Request request{};
    poll([&](int& found) {
      MPI_Status status;
      MPI_Iprobe(from.rank == any ? MPI_ANY_SOURCE : from.rank,
                 from.box == any ? MPI_ANY_TAG : from.box, MPI_COMM_WORLD, &found, &status);
      if (found == 0) return;
      int size = 0;
      MPI_Get_count(&status, MPI_CHAR, &size);
      message = {{status.MPI_SOURCE, status.MPI_TAG}, std::string(size, '\0')};
      MPI_Irecv(message.text.data(), size, MPI_CHAR, status.MPI_SOURCE, status.MPI_TAG,
                MPI_COMM_WORLD, &request);
    });
    poll([&](int& received) { MPI_Test(&request, &received, MPI_STATUS_IGNORE); });
    return message;
  }

 private:
  /// MPI's blocking calls would spin, and shut the other threads out.
  template <class Test>
  void poll(const Test& test) {
    using namespace std::chrono_literals;
    for (auto nap = 10us;; nap = std::min<std::chrono::microseconds>(2 * nap, 2ms)) {
      int done = 0;
      {
        const std::scoped_lock lock{guard_};
        test(done);
      }
      if (done != 0) return;
      std::this_thread::sleep_for(nap);
    }
  }

  std::mutex guard_;
  int thread_level_ = MPI_THREAD_SINGLE;
  int rank_ = 0;
  int ranks_ = 1;
};

}  // namespace
}  // namespace collsim

collsim::Communicator* collsim_open_communicator() { return new collsim::MpiCommunicator; }
