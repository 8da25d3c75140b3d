#pragma once

#include <string>
#include <string_view>

namespace collsim {

/// Carries text between the processes that a launcher started. Any thread may use it.
class Post {
 public:
  /// A thread of a process.
  struct Address {
    int rank = 0;
    int box = 0;
  };
  struct Letter {
    Address sender;
    std::string text;
  };
  static constexpr int any = -1;

  Post() = default;
  Post(const Post&) = delete;
  Post& operator=(const Post&) = delete;
  virtual ~Post() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int ranks() const = 0;
  virtual void send(Address to, std::string_view text) = 0;
  /// Waits for one, without keeping a core busy.
  virtual Letter receive(Address from) = 0;
};

}  // namespace collsim

/// Starts MPI, which ends with the post. It is defined in a module of its own, so that the program
/// loads where MPI is absent.
extern "C" collsim::Post* collsim_open_post();
