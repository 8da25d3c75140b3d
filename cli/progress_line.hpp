#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <ostream>
#include <string>
#include <thread>

#include "collsim/commands.hpp"

namespace collsim {

/// "42%, about 13 s left", for work that has come so far in so long.
std::string progress_text(double done, std::chrono::duration<double> elapsed);

/// Keeps a terminal's last line up to date with a monitor, once the work has proved to be long.
class ProgressLine {
 public:
  ProgressLine(const Monitor& monitor, std::ostream& terminal);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  /// Wipes the line, which stays away for as long as the lock is held.
  std::unique_lock<std::mutex> make_way();

 private:
  void show(const std::stop_token& stop);

  const Monitor& monitor_;
  std::ostream& terminal_;
  std::mutex guard_;
  bool shown_ = false;
  std::jthread painter_;
};

}  // namespace collsim
