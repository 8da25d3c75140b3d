#pragma once

#include <string>
#include <string_view>

namespace collsim {

/// Carries text between the processes that a launcher started.
class Communicator {
 public:
  /// A thread of a process.
  struct Address {
    int rank = 0;
    int box = 0;
  };
  struct Message {
    Address sender;
    std::string text;
  };
  static constexpr int any = -1;

  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  virtual ~Communicator() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int ranks() const = 0;
  [[nodiscard]] virtual bool allows_threads() const = 0;
  virtual void send(Address to, std::string_view text) = 0;
  /// Waits for one, without keeping a core busy.
  virtual Message receive(Address from) = 0;
};

}  // namespace collsim

/// Starts MPI, which ends with the communicator. It is defined in a module of its own, so that the
/// program loads where MPI is absent.
extern "C" collsim::Communicator* collsim_open_communicator();
