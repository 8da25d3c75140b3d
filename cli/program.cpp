#include "cli/program.hpp"

#include <exception>
#include <new>

#include "cli/command_line.hpp"
#include "cli/outputs.hpp"
#include "kernels/backend.hpp"
#include "reports/output_file.hpp"
#include "sim/engine/unfinished.hpp"

namespace collsim {
namespace {

ExitStatus dispatch(const std::vector<std::string>& words, const Console& console) {
  const std::vector commands{run_command(),      bench_command(),  calibrate_command(),
                             diagnose_command(), sweep_command(),  plan_command(),
                             topology_command(), import_command(), visualize_command(),
                             example_command()};
  const auto parsed = parse_command_line(words, commands);
  if (const auto* invocation = std::get_if<Invocation>(&parsed)) {
    check_outputs_differ(*invocation->command, invocation->arguments);
    return invocation->command->run(invocation->arguments, console);
  }
  console.print(std::get<std::string>(parsed));
  return ExitStatus::done;
}

}  // namespace

int run_program(const std::vector<std::string>& words, const Console& console) {
  const auto fail = [&](ExitStatus status, const Diagnostic& diagnostic) {
    console.report(diagnostic, "error");
    return static_cast<int>(status);
  };
  try {
    return static_cast<int>(dispatch(words, console));
  } catch (const BadInput& error) {
    return fail(ExitStatus::bad_input, error.diagnostic);
  } catch (const BackendUnavailable& error) {
    return fail(ExitStatus::bad_input, {{}, error.what(), "--backend cpu gives the same bits"});
  } catch (const Interrupted& error) {
    return fail(ExitStatus::interrupted, {{}, error.what()});
  } catch (const Unfinished& error) {
    return fail(ExitStatus::failed, {{}, error.what()});
  } catch (const WriteFailure& error) {
    return fail(ExitStatus::failed, {{}, error.what()});
  } catch (const std::bad_alloc&) {
    return fail(ExitStatus::failed,
                {{},
                 "out of memory",
                 "memory grows with the GPUs, with the pairs of them that talk, and with the "
                 "threads; --exact, --check full and --trace all take more"});
  } catch (const std::exception& error) {
    return fail(ExitStatus::failed,
                {{}, std::string{"internal error: "} + error.what(), "this is a bug in collsim"});
  }
}

}  // namespace collsim
