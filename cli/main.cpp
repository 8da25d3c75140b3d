#include <unistd.h>

#include <csignal>
#include <iostream>
#include <optional>

#include "cli/program.hpp"
#include "cli/progress_line.hpp"

namespace {

collsim::Monitor monitor;

/// The first Ctrl-C stops the work at its next step. The second ends the program at once.
void ask_to_stop(int signal) {
  monitor.stop = true;
  std::signal(signal, SIG_DFL);
}

}  // namespace

int main(int argc, char** argv) {
  if (std::signal(SIGINT, ask_to_stop) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // a write past `ulimit -f` then fails like any other
  collsim::Console console{&std::cout, &std::cerr, &monitor};
  std::optional<collsim::ProgressLine> progress;
  if (isatty(STDERR_FILENO) != 0) console.progress = &progress.emplace(monitor, std::cerr);
  return collsim::run_program({argv + 1, argv + argc}, console);
}
