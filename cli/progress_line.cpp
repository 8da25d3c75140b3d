#include "cli/progress_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "reports/summary.hpp"

namespace collsim {
namespace {

constexpr std::string_view wipe = "\r\033[K";

}  // namespace

std::string progress_text(double done, std::chrono::duration<double> elapsed) {
  if (done < 0.001 || done > 0.995) return fmt::format("working, for {:.0f} s", elapsed.count());
  const double left = std::max(1.0, elapsed.count() * (1 - done) / done);
  const bool minutes = left > 120;
  return fmt::format("{:.0f}%, about {:.0f} {} left", 100 * done, minutes ? left / 60 : left,
                     minutes ? "min" : "s");
}

ProgressLine::ProgressLine(const Monitor& monitor, std::ostream& terminal)
    : monitor_{monitor},
      terminal_{terminal},
      painter_{[this](const std::stop_token& stop) { show(stop); }} {}

std::unique_lock<std::mutex> ProgressLine::make_way() {
  std::unique_lock lock{guard_};
  if (std::exchange(shown_, false)) terminal_ << wipe << std::flush;
  return lock;
}

void ProgressLine::show(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::condition_variable_any sleeper;
  std::unique_lock lock{guard_};
  for (auto nap = 1000ms; !sleeper.wait_for(lock, stop, nap, [&] { return stop.stop_requested(); });
       nap = 250ms) {
    const auto text = monitor_.stop
                          ? "stopping; Ctrl-C again quits at once"
                          : progress_text(monitor_.done, std::chrono::steady_clock::now() - start);
    // A line that wrapped could not be wiped.
    const auto activity = monitor_.activity.load();
    const std::string line =
        activity && !activity->empty() ? text + ": " + without_controls(*activity) : text;
    terminal_ << wipe << fmt::format("{:.79}", line) << std::flush;
    shown_ = true;
  }
  if (shown_) terminal_ << wipe << std::flush;
}

}  // namespace collsim
