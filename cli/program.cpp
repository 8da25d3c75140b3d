#include "cli/program.hpp"

#include "cli/command_line.hpp"
#include "cli/launcher.hpp"
#include "cli/progress_line.hpp"
#include "reports/summary.hpp"

namespace collsim {
namespace {

constexpr int failed_status = static_cast<int>(Answer::Status::failed);
constexpr int bad_input_status = static_cast<int>(Answer::Status::bad_input);
constexpr int interrupted_status = 130;

bool print(const Console& console, std::ostream& stream, std::string_view text) {
  const auto lock =
      console.progress ? console.progress->make_way() : std::unique_lock<std::mutex>{};
  return (stream << without_controls(text)).flush().good();
}

void tell(const Console& console, const Finding& finding) {
  print(console, *console.err, finding.message() + '\n');
}

Answer answer_to(const std::vector<std::string>& words, const Console& console) {
  auto parsed = parse_command_line(words);
  auto* invocation = std::get_if<Invocation>(&parsed);
  if (invocation == nullptr) return {.text = std::get<std::string>(parsed)};

  Monitor unwatched;
  Monitor& monitor = console.monitor != nullptr ? *console.monitor : unwatched;
  monitor.on_warning = [&](const Finding& finding) { tell(console, finding); };
  invocation->arguments.connect = join_launched_processes;
  const bool as_json = invocation->arguments.flags.contains(json_flag.name);
  Answer answer;
  try {
    answer = invocation->command->call(invocation->arguments, &monitor);
  } catch (const Stopped& stop) {
    if (stop.so_far) print(console, *console.out, as_json ? stop.so_far->json : stop.so_far->text);
    throw;
  }
  if (as_json) {
    answer.text = std::move(answer.json);
    answer.beside_text = std::move(answer.beside_json);
  }
  return answer;
}

}  // namespace

int run_program(const std::vector<std::string>& words, const Console& console) {
  const auto fail = [&](int status, std::string problem, std::string hint = {}) {
    tell(console, {Finding::Severity::error, "collsim", std::move(problem), std::move(hint)});
    return status;
  };
  try {
    const Answer answer = answer_to(words, console);
    if (!print(console, *console.out, answer.text))
      return fail(failed_status, "cannot write to standard output");
    print(console, *console.err, answer.beside_text);
    for (const Finding& finding : answer.findings) {
      if (finding.severity == Finding::Severity::error) tell(console, finding);
    }
    return static_cast<int>(answer.status);
  } catch (const InvalidScenario& error) {
    print(console, *console.err, std::string{error.what()} + '\n');
    return bad_input_status;
  } catch (const Stopped& error) {
    return fail(interrupted_status, error.what());
  } catch (const CannotFinish& error) {
    return fail(failed_status, error.what());
  } catch (const std::bad_alloc&) {
    return fail(failed_status, "out of memory",
                "memory grows with the GPUs, with the pairs of them that talk, and with the "
                "threads; --exact, --check full and --trace all take more");
  } catch (const std::exception& error) {
    return fail(failed_status, std::string{"internal error: "} + error.what(),
                "this is a bug in collsim");
  }
}

}  // namespace collsim
